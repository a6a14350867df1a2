"""The ways in: HTTP, legacy SSE, stdio, REST and the setup page."""
