"""The pure function from a user's log to their graph.

`entities` decides who and what the mentions are, `resolve` turns claims into assertions about them, `revisions`
applies corrections and changes of plan, `timeline` lays the rest out in time, and `edges` words the result.
Nothing here reads a store or a clock.
"""
