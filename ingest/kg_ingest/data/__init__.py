"""Language knowledge, as data."""
