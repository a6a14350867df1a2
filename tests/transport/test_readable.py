"""The HTML that the setup page shows for a reply."""

import random

import lxml.html
import pytest

from websearch_mcp.transport.readable import MAX_CHARACTERS

TAGS = set("div p h4 h5 ul ol li blockquote pre code a s br hr table thead tbody tr th td".split())


def readable(server, markdown):
    response = server.post("/readable", json={"markdown": markdown})
    assert response.status_code == 200, response.text
    return lxml.html.fragment_fromstring(response.json()["html"], create_parent=True)


@pytest.mark.parametrize("text", [r"C:\Users\me\*.txt", "Write &lt; for <b>", "Vec<T>", "2**3**4 and __init__"])
def test_a_page_s_text_is_shown_as_the_page_had_it(server, web, text):
    url = web.add("https://site.test/", f"<p>See {text.replace('&', '&amp;').replace('<', '&lt;')} here.</p>")
    assert f"See {text} here." in readable(server, server.text("fetch_page", url=url)).text_content()


def test_items_keep_their_own_numbers(server):
    assert readable(server, "3. a\n7. b").xpath("//li/@value") == ["3", "7"]


def test_no_text_makes_an_image_raw_html_or_a_link_that_is_not_to_the_web(server):
    pieces = ["\n", "\n\n", " ", "> ", "- ", "1. ", "## ", "`", "\\", "[", "]", "(", ")", "!", "\n```", "~~", "\r"]
    pieces += [
        "[a](javascript:x)",
        "[a](//a.test)",
        "![a](https://a.test/)",
        "<mailto:a@a.test>",
        "[a](data:image/png;)",
    ]
    pieces += ["<img src=x>", "<script>", '" onclick="x', "\n[a]: /b\n", "\n\n| a | b |\n| -: | :-: |\n"]
    chance = random.Random(1)
    for _ in range(50):
        tree = readable(server, "".join(chance.choices(pieces, k=200)))
        assert {element.tag for element in tree.iter()} <= TAGS
        assert {name for element in tree.iter() for name in element.attrib} <= {"href", "class", "value", "start"}
        assert set(tree.xpath("//@href")) <= {"https://a.test/"}


def test_a_longer_text_than_the_limit_is_refused(server):
    assert len(readable(server, "a" * MAX_CHARACTERS).text_content().strip()) == MAX_CHARACTERS
    response = server.post("/readable", json={"markdown": "a" * (MAX_CHARACTERS + 1)})
    assert (response.status_code, "at most 200,000" in response.text) == (400, True)


def test_the_token_is_needed(serve):
    assert serve(MCP_AUTH_TOKEN="sesame").post("/readable", json={"markdown": "a"}).status_code == 401
