import sys
import time
from types import SimpleNamespace

import pytest

from websearch_mcp.errors import ToolError
from websearch_mcp.pages.sites import SITES
from websearch_mcp.pages.visit import LEAST_CPU_SECONDS


def parse_for_too_long():
    end = time.process_time() + LEAST_CPU_SECONDS + 1
    while time.process_time() < end:
        pass
    raise ToolError("The parser was left to finish.")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no CPU timer")
def test_a_parser_is_stopped_at_its_cpu_limit_long_before_the_call_s_deadline(serve):
    site = SimpleNamespace(
        match=lambda address: True, read=lambda url, key, visit: visit.parse(url, parse_for_too_long)
    )
    SITES.insert(0, site)
    try:
        error = serve(MCP_FETCH_TIMEOUT=1, MCP_REQUEST_TIMEOUT=170).error("fetch_page", url="https://site.test/")
    finally:
        SITES.remove(site)
    assert "too complex or too damaged" in error
