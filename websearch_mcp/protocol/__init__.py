"""MCP itself, with no transport in sight."""
