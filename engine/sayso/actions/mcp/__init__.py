"""MCP servers as tools. The `mcp` package is an extra, reached only through `client`."""
