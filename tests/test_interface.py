"""The Python interface, used as docs/architecture.md describes it."""

import pickle
import re
import sys

from pydantic import BaseModel

from tests.harness import ROOT, launched
from tests.web import Reply, as_json
from websearch_mcp.errors import Blocked
from websearch_mcp.runtime.json_client import Api, StatusError
from websearch_mcp.search.chain import PROVIDERS
from websearch_mcp.search.provider import Batch, Provider
from websearch_mcp.search.query import distinct, make_hit
from websearch_mcp.settings import Settings

WITH_WORD_COUNT = """
import mcp_http_sse_server, websearch_mcp.tools
from websearch_mcp.tools.catalog import CATALOG, Entry
websearch_mcp.tools.__path__.append(".")
CATALOG["word_count"] = Entry()
mcp_http_sse_server.main()
"""


def test_the_manual_s_example_tool_works(web, tmp_path):
    manual = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    (tmp_path / "word_count.py").write_text(re.search(r"(?s)```python\n(.*?)```", manual)[1])
    with launched(web, program=[sys.executable, "-c", WITH_WORD_COUNT], cwd=tmp_path) as server:
        assert server.text("word_count", text="one two") == "2 words."


class Links(BaseModel):
    links: list[str]


class Mine(Provider):
    label = "Mine"

    def __init__(self, settings: Settings, api: Api):
        self.api = api

    async def search(self, query, after):
        try:
            reply = await self.api.call("Mine", "https://mine.test/", Links, params={"q": query.text})
        except StatusError:
            raise Blocked("Mine", "is blocking") from None
        return Batch(distinct(make_hit("A title", link, "") for link in reply.links))


def test_a_provider_of_someone_s_own_works(serve, web, monkeypatch):
    monkeypatch.setitem(PROVIDERS, "mine", Mine)
    server = serve(MCP_SEARCH_PROVIDERS="mine")
    web.add("https://mine.test/", as_json({"links": ["https://site.test/"]}))
    assert "[A title](https://site.test/)" in server.text("web_search", query="a")
    web.add("https://mine.test/", Reply(status=429))
    assert "Mine is blocking" in server.error("web_search", query="b")


def test_an_error_keeps_its_type_and_parts_when_it_is_reworded_or_sent_by_a_worker():
    error = pickle.loads(pickle.dumps(StatusError("Mine", 429, {}, b"").reworded("Other words.")))
    assert (type(error), str(error), error.who, error.code) == (StatusError, "Other words.", "Mine", 429)
