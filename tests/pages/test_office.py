"""What all Office files and books share: recognition, limits and errors."""

import pytest

from tests import documents
from tests.web import Reply

URL = "https://site.test/docs/page"


@pytest.mark.parametrize("media", ["application/octet-stream", "application/zip", "text/html"])
@pytest.mark.parametrize("kind", ["word", "excel", "powerpoint", "open_document", "epub"])
def test_a_document_is_recognised_by_its_content(read, kind, media):
    content = read(Reply(getattr(documents, kind)(), type=media))
    assert "Tides" in content
    assert documents.TEXT in content


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (lambda: documents.word(" " * 31_000_000), "too large (over 30 MB of text and markup when unpacked)"),
        (lambda: documents.word()[:300], "damaged"),
        (lambda: documents.archive({"a.txt": "A"}), "which has no text to read"),
    ],
    ids=range(3),
)
def test_a_bomb_a_damaged_document_and_an_archive_are_named(server, web, body, cause):
    assert cause in server.error("fetch_page", url=web.add(URL, Reply(body(), type="application/octet-stream")))
