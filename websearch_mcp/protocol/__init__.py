"""The MCP protocol, independent of any transport."""
