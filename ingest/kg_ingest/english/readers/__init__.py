"""Frames to claims. Each reader knows one way of saying things; the extractor tries them in turn."""
