"""The released Python interface, used as the first release's manual describes it."""

import pickle
import re
import sys
from dataclasses import dataclass
from importlib import import_module

import pytest
from pydantic import BaseModel

from tests.harness import ROOT, in_process, launched
from tests.web import Reply, as_json
from websearch_mcp.api import Api, StatusError
from websearch_mcp.errors import Blocked
from websearch_mcp.passages import Document, best_passages
from websearch_mcp.protocol.dispatcher import Dispatcher
from websearch_mcp.search.chain import PROVIDERS
from websearch_mcp.search.provider import Batch, Provider
from websearch_mcp.search.query import Query, distinct, make_hit
from websearch_mcp.settings import Settings
from websearch_mcp.tools.arguments import ToolArguments
from websearch_mcp.tools.tool import Tool
from websearch_mcp.tools.toolbox import Toolbox
from websearch_mcp.windows import Section

RELEASED = {
    "mcp_http_sse_server": "create_app main",
    "websearch_mcp.api": "Api StatusError",
    "websearch_mcp.errors": "Blocked RemoteError SettingsError ToolError",
    "websearch_mcp.passages": "Document Section best_passages",
    "websearch_mcp.protocol.dispatcher": "Dispatcher",
    "websearch_mcp.search.chain": "PROVIDERS",
    "websearch_mcp.search.provider": "Batch Provider page_after",
    "websearch_mcp.search.query": "Hit Query distinct make_hit",
    "websearch_mcp.settings": "Settings load_settings",
    "websearch_mcp.tools.arguments": "ToolArguments Words",
    "websearch_mcp.tools.catalog": "CATALOG Entry",
    "websearch_mcp.tools.tool": "Context Tool",
    "websearch_mcp.tools.toolbox": "Toolbox",
    "websearch_mcp.windows": "Section",
}
WITH_WORD_COUNT = """
import mcp_http_sse_server, websearch_mcp.tools
from websearch_mcp.tools.catalog import CATALOG, Entry
websearch_mcp.tools.__path__.append(".")
CATALOG["word_count"] = Entry()
mcp_http_sse_server.main()
"""


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_name_is_declared_where_it_was(name):
    module = import_module(name)
    assert set(RELEASED[name].split()) <= set(module.__all__) <= vars(module).keys()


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


@dataclass
class Text:
    text: str

    def render(self):
        return self.text


def test_a_tool_can_use_each_attribute_of_its_context(web):
    async def run(arguments, context):
        answer = await context.search.search(Query("toll", news=False), 1, 20)
        page = await context.reader.read(answer.hits[0].url, context.settings.fetch_timeout)
        documents = [Document(page.sections), Document([Section("Nothing.", True)], 0, 1)]
        passages = await context.reader.workers.run(best_passages, "toll", documents, 500)
        context.notes.add("toll", page.content)
        parts = context.service(lambda *given: given)
        assert (parts, context.progress) == ((context.settings, context.api, context.clock), None)
        return Text(repr(passages))

    web.add("https://searx.test/", as_json({"results": [{"url": web.add("https://site.test/", "<p>A toll.</p>")}]}))
    toolbox = Toolbox(Settings.read({"SEARXNG_URL": "https://searx.test"}), [Tool("mine", "", ToolArguments, run)])
    with in_process(Dispatcher(toolbox)) as server:
        assert server.text("mine") == "['A toll.', '']"


def test_an_error_keeps_its_type_and_parts_when_it_is_reworded_or_sent_by_a_worker():
    error = pickle.loads(pickle.dumps(StatusError("Mine", 429, {}, b"").reworded("Other words.")))
    assert (type(error), str(error), error.who, error.code) == (StatusError, "Other words.", "Mine", 429)
