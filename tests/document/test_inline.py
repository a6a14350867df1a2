import pytest

from websearch_mcp.document.inline import script


@pytest.mark.parametrize(("before", "written"), [("the 2", "e"), ("le XIX", "e"), ("Jane Miller", "^e"), ("x", "^e")])
def test_a_raised_letter_ends_an_ordinal_only_after_a_number(before, written):
    assert script("e", True, before) == written
