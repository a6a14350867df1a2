"""Plain text, source code and JSON."""

import pytest

from tests.web import Reply


def test_a_spreadsheet_s_unicode_text_is_read_under_a_binary_type(read):
    assert "Köln\t5" in read(Reply("Town\tToll\nKöln\t5".encode("utf-16"), type="application/vnd.ms-excel"))


@pytest.mark.parametrize("media", ["text/plain", "application/octet-stream"])
def test_plain_text_is_paragraphs_that_keep_their_lines(read, media):
    text = "\r\n\r\n  High water, 4 m\r\nLow water\r\n \r\n\r\n# of boats: *12*\r\n"
    assert read(Reply(text, type=media)) == "  High water, 4 m\nLow water\n\n\\# of boats: *12*"


def test_source_code_is_fenced_and_not_escaped(read):
    code = '# Draw it.\nhtml = "<img src=a>"\ncalls[0](1)'
    assert read(Reply(code, type="text/plain"), "https://site.test/a.py") == f"```py\n{code}\n```"


@pytest.mark.parametrize(("name", "top"), [("a.c", "\r\n\r\n"), ("Makefile", "\n\f\n"), ("run", "#!/bin/sh\r\r")])
def test_a_line_s_number_is_the_one_in_the_file(read, name, top):
    code = top + "".join(f"line_{number}()\n" for number in range(3, 900))
    assert read(Reply(code, type="text/plain"), f"https://site.test/{name}#L700").startswith("line_700()")
