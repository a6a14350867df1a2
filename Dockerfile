FROM python:3.13-slim AS base
ENV VENV=/opt/venv PATH=/opt/venv/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 MCP_HOST=0.0.0.0
RUN useradd --create-home --uid 1000 --shell /bin/bash app
WORKDIR /app
COPY requirements.txt ./
RUN python -m venv "$VENV" && "$VENV/bin/pip" install -r requirements.txt
EXPOSE 8000
# http.client, because it ignores the proxy variables. A host such as Render chooses the port with PORT.
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s CMD ["python", "-c", "import http.client as h, os, sys; c = h.HTTPConnection('127.0.0.1', int(os.getenv('MCP_PORT') or os.getenv('PORT') or 8000), 4); c.request('GET', '/health'); sys.exit(c.getresponse().status != 200)"]

FROM base AS development
RUN apt-get update && apt-get install -y --no-install-recommends curl git make && rm -rf /var/lib/apt/lists/*
COPY requirements-dev.txt ./
# Open to any user, because a devcontainer changes this one's id to match the host's.
RUN pip install -r requirements-dev.txt && chmod -R a+rwX "$VENV" /app
COPY --chown=app . ./
USER app
CMD ["make", "run-dev"]

FROM base AS production
COPY pyproject.toml README.md LICENSE mcp_http_sse_server.py ./
COPY websearch_mcp websearch_mcp
RUN pip install --no-deps .
USER app
# The ranking model is downloaded here. A volume that is mounted on this folder takes its owner.
RUN mkdir /home/app/.cache
CMD ["websearch-mcp"]
