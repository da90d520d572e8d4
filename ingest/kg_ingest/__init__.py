"""Text in, claims out. Nothing here stores anything, and none of it is public API."""
