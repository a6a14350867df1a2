"""Plain text, source code and JSON."""

import pytest

from tests.web import Reply


def test_a_spreadsheet_s_unicode_text_is_read_under_a_binary_type(read):
    assert "Köln\t5" in read(Reply("Town\tToll\nKöln\t5".encode("utf-16"), type="application/vnd.ms-excel"))


@pytest.mark.parametrize(
    ("media", "text"),
    [
        ("application/json", '{\n  "a": "<b>1</b>"\n}'),
        ("text/markdown", "# A\n\n```\n<img src=a>\n```\n\n[b](https://site.test/c) and `![d](e)`"),
        ("text/plain", "  a <p> b, c\nd, e\nf, g"),
        ("application/octet-stream", "print(1)"),
    ],
)
def test_a_plain_format_is_given_as_it_is(read, media, text):
    assert read(Reply(text, type=media)) == text


def test_source_code_is_fenced_and_not_escaped(read):
    code = '# Draw it.\nhtml = "<img src=a>"\ncalls[0](1)'
    assert read(Reply(code, type="text/plain"), "https://site.test/a.py") == f"```py\n{code}\n```"
