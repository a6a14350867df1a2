"""The transports: HTTP, legacy SSE, stdio, REST and the setup page."""
