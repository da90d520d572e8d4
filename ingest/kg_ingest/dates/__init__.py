"""Time phrases in English text."""
