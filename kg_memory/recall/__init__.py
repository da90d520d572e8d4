"""Search over facts and messages, and the block that goes into a prompt."""
