"""The `kg-memory` command."""
