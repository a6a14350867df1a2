"""Small inputs that were once read wrongly. `cases/cases.json` says what each reply must and must not hold."""

import json
import re
from pathlib import Path

import pytest

from tests.web import Reply

FOLDER = Path(__file__).with_name("cases")
CASES = json.loads((FOLDER / "cases.json").read_text(encoding="utf-8"))


def serving(route):
    def answer(request):
        if route.get("needs_cookie", "") not in request.headers.get("Cookie", ""):
            return Reply(status=403)
        return Reply((FOLDER / route["file"]).read_bytes(), route["status"], route["type"], route["headers"])

    return answer


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_reply_says_what_the_page_says(server, web, case):
    for path, route in case["routes"].items():
        web.add(f"https://site.test{path}", serving(route))
    arguments = case["arguments"] | {"url": f"https://site.test{case['arguments']['url']}"}
    text, failed = server.call("fetch_page", **arguments)
    assert failed == case["error"], text
    assert [words for words in case["must"] if words not in text] == []
    assert [pattern for pattern in case.get("must_match", []) if not re.search(pattern, text)] == []
    assert [words for words in case["must_not"] if words in text] == []
