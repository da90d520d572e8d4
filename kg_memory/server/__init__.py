"""Memory as a service: REST, MCP and the graph browser."""
