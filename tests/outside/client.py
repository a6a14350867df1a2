"""python client.py SDK TRANSPORT TARGET...: the same as client.mjs, for both major versions of the Python SDK."""

import asyncio
import json
import logging
import os
import sys
from contextlib import asynccontextmanager

import mcp
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client


@asynccontextmanager
async def connected(sdk, kind, target, *args):
    transport = {
        "http": lambda: streamable_http_client(target),
        "sse": lambda: sse_client(target),
        "stdio": lambda: mcp.stdio_client(mcp.StdioServerParameters(command=target, args=args, env=dict(os.environ))),
    }[kind]()
    if sdk == "python-1":
        async with transport as (reader, writer, *_), mcp.ClientSession(reader, writer) as session:
            await session.initialize()
            yield session
    else:
        async with mcp.Client(transport, mode="2026-07-28" if sdk.endswith("modern") else "legacy") as client:
            yield client


async def main():
    async with connected(*sys.argv[1:]) as client:
        while query := await asyncio.to_thread(sys.stdin.readline):
            listed, result = await client.list_tools(), await client.call_tool("web_search", {"query": query})
            print(json.dumps([listed.tools[0].name, result.content[0].text]), flush=True)


if __name__ == "__main__":
    logging.basicConfig(level=logging.WARNING)
    asyncio.run(main())
