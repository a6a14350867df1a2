"""A Git LFS pointer is never given as the file."""

import pytest

from tests.sites import LFS, RAW
from tests.web import Reply

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'ab' * 32}\nsize 9120\n"
FILE = "https://github.com/ann/tides/blob/v2/tolls.csv"


@pytest.mark.parametrize(
    ("url", "pointer", "store"),
    [
        (FILE, RAW, f"{LFS}ann/tides/v2/tolls.csv"),
        (f"{RAW}ann/tides/v2/tolls.csv", RAW, f"{LFS}ann/tides/v2/tolls.csv"),
        (
            "https://huggingface.co/datasets/ann/tides/raw/main/raw/tolls.csv",
            "https://huggingface.co/datasets/ann/tides/raw/",
            "https://huggingface.co/datasets/ann/tides/resolve/main/raw/tolls.csv",
        ),
    ],
)
def test_a_pointer_leads_to_its_file(server, web, url, pointer, store):
    web.add(pointer, Reply(POINTER, type="text/plain"))
    web.add(store, Reply("Town,Toll\nAldby,4", type="application/octet-stream"))
    data = server.data("fetch_page", url=url)
    assert (data["url"], data["content"].endswith("| Aldby | 4 |")) == (FILE if url == FILE else store, True)


@pytest.mark.parametrize("media", ["text/plain", "text/html", "application/pdf"])
@pytest.mark.parametrize("pointer", [POINTER, POINTER.replace("\n", "\r\n")], ids=["lf", "crlf"])
def test_a_pointer_from_any_other_site_is_an_error(server, web, pointer, media):
    url = web.add("https://site.test/tolls.pdf", Reply(pointer, type=media))
    assert "sent a Git LFS pointer instead of the file" in server.error("fetch_page", url=url)


def test_a_text_that_only_starts_like_a_pointer_is_read(read):
    assert read(Reply(f"{POINTER}\nThat is what a pointer holds.", type="text/plain")).endswith("holds.")
