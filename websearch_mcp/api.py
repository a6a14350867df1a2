"""The released import path of the JSON client, which providers use."""

from websearch_mcp.runtime.json_client import Api, StatusError

__all__ = ["Api", "StatusError"]
