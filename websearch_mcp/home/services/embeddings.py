"""An OpenAI-style embeddings endpoint, as LM Studio and Ollama serve."""

from urllib.parse import urlsplit

from pydantic import BaseModel, Field, FiniteFloat

from websearch_mcp.errors import RemoteError
from websearch_mcp.runtime.json_client import Api, StatusError
from websearch_mcp.settings import Settings

WHO = "The embedding server"


class Item(BaseModel):
    embedding: list[FiniteFloat] = Field(min_length=1)


class Reply(BaseModel):
    data: list[Item] = Field(min_length=1)


def endpoint(url: str) -> str:
    """Return the endpoint, given the server's address, its /v1, or the endpoint itself."""
    return url.removesuffix("/embeddings") + ("/embeddings" if urlsplit(url).path else "/v1/embeddings")


async def embed(query: str, settings: Settings, api: Api) -> list[float]:
    prefix = settings.embedding_query_prefix
    text = prefix + query if prefix.endswith(" ") or not prefix else f"{prefix} {query}"  # A .env file trims the space.
    headers = {"Authorization": f"Bearer {settings.embedding_api_key}"} if settings.embedding_api_key else {}
    body = {"model": settings.embedding_model, "input": text}
    try:
        reply = await api.call(WHO, endpoint(settings.embedding_url), Reply, body=body, headers=headers)
    except StatusError as error:
        if error.code in (401, 403):
            raise RemoteError(WHO, error.cause, "check EMBEDDING_API_KEY") from None
        if error.code in (400, 404):
            raise RemoteError(WHO, error.cause, "check EMBEDDING_URL, and that EMBEDDING_MODEL is loaded") from None
        raise
    return reply.data[0].embedding
