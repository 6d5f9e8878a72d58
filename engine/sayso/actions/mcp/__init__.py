"""MCP servers as tools. Only `client` imports the `mcp` package, which is an extra."""
