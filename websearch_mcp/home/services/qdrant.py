"""The documents that Open WebUI keeps in Qdrant: https://api.qdrant.tech/api-reference/search/query-points"""

import re
from urllib.parse import quote

from pydantic import BaseModel, FiniteFloat

from websearch_mcp.errors import RemoteError
from websearch_mcp.runtime.json_client import Api, StatusError
from websearch_mcp.settings import Settings

WHO = "Qdrant"
DESCRIPTIONS = "knowledge-bases"  # The tenant that holds what each knowledge base is about, and no documents.


class Metadata(BaseModel):
    name: str | None = None
    source: str | None = None


class Payload(BaseModel):
    text: str | None = None
    metadata: Metadata | None = None


class Point(BaseModel):
    score: FiniteFloat | None = None
    payload: Payload | None = None


class Points(BaseModel):
    points: list[Point]


class Reply(BaseModel):
    result: Points


def build_body(vector: list[float], limit: int, tenants: tuple[str, ...]) -> dict[str, object]:
    is_all = [tenant.lower() for tenant in tenants] == ["all"]
    only = {} if is_all else {"must": [{"key": "tenant_id", "match": {"any": list(tenants)}}]}
    never = {"must_not": [{"key": "tenant_id", "match": {"value": DESCRIPTIONS}}]}
    return {"query": vector, "limit": limit, "filter": only | never, "with_payload": True}


def explain(error: StatusError, size: int) -> RemoteError:
    detail = error.detail("status", "error")
    if "dimension" in detail.lower():
        expected = match[1] if (match := re.search(r"expected dim: (\d+)", detail)) else "another number of"
        cause = f"holds vectors of {expected} dimensions, but EMBEDDING_MODEL gives {size}"
        return RemoteError(WHO, cause, "use the model that embedded the documents")
    if error.code == 404:
        return RemoteError(WHO, "has no such collection", "check QDRANT_URL and QDRANT_COLLECTION")
    return RemoteError(WHO, error.cause, "check QDRANT_API_KEY") if error.code in (401, 403) else error


async def nearest(vector: list[float], limit: int, settings: Settings, api: Api) -> list[Point]:
    url = f"{settings.qdrant_url}/collections/{quote(settings.qdrant_collection, safe='')}/points/query"
    headers = {"api-key": settings.qdrant_api_key} if settings.qdrant_api_key else {}
    try:
        reply = await api.call(
            WHO, url, Reply, body=build_body(vector, limit, settings.qdrant_tenants), headers=headers
        )
    except StatusError as error:
        raise explain(error, len(vector)) from None
    return reply.result.points
