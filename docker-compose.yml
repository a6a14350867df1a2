services:
  websearch-mcp:
    build:
      context: .
      target: production
    ports:
      - "127.0.0.1:${MCP_PORT:-8000}:8000"
    env_file:
      - path: .env
        required: false
    environment:
      TZ: ${TZ:-UTC}
      MCP_HOST: 0.0.0.0
      MCP_PORT: 8000
      # The port is published only on loopback. Before you publish it further, set MCP_AUTH_TOKEN.
      MCP_ALLOW_UNAUTHENTICATED: "true"
      # Other containers call it by the service's name.
      MCP_ALLOWED_HOSTS: websearch-mcp,${MCP_ALLOWED_HOSTS:-}
    volumes:
      - model:/home/app/.cache
    init: true
    restart: unless-stopped

volumes:
  model:
