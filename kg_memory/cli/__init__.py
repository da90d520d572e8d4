"""The `kg-memory` command. A module here adds commands by marking functions with `common.command`."""
