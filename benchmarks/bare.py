"""python -m benchmarks.bare PORT FILE: the least that our stack can do, a route that returns a file's bytes."""

import sys
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

if __name__ == "__main__":
    body = Path(sys.argv[2]).read_bytes()

    async def reply(request: Request) -> Response:
        await request.body()
        return Response(body, media_type="text/event-stream")

    app = Starlette(routes=[Route("/mcp", reply, methods=["POST"])])
    uvicorn.run(
        app, port=int(sys.argv[1]), log_level="error", access_log=False, server_header=False, proxy_headers=False
    )
