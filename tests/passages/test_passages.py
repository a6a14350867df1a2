import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.prose import paragraphs
from websearch_mcp.passages import Document, best_passages
from websearch_mcp.passages.split import Section, sentences, split_windows

PIECES = [
    "cat ",
    "Dog. ",
    "猫。",
    "\n",
    "\n\n",
    "```",
    "# ",
    "| a | b |\n| --- | --- |\n",
    "| cat | 1 |\n",
    "[a](http://b)",
]
MARKDOWN = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=60).map("".join)


def excerpt(query, *blocks, budget=1000):
    filler = paragraphs(20)
    [text] = best_passages(query, [Document([Section("\n\n".join([*filler[:10], *blocks, *filler[10:]]))])], budget)
    return text


@given(st.lists(MARKDOWN, min_size=1, max_size=3), st.integers(0, 600))
def test_the_passages_and_their_sources_fit_any_budget(texts, budget):
    found = best_passages("cat dog 猫", [Document([Section(text)], overhead=30) for text in texts], budget)
    assert sum(len(text) + 30 for text in found if text) <= budget


@given(st.text(st.sampled_from("aB1 .!。\n")), st.integers(8, 100))
def test_cutting_text_into_windows_loses_and_repeats_nothing(text, size):
    windows = split_windows([Section(text)], size)
    assert re.sub(r"\s", "", "".join(window.text for window in windows)) == re.sub(r"\s", "", text)


def test_abbreviations_initials_and_ordinals_end_no_sentence():
    whole = ["Dr. J. Smith paid 3.50 for it, e.g. twice.", " Am 3. Mai 1987.", ' "Why?"', " 好。", "是。"]
    assert list(filter(None, sentences("".join(whole), 500))) == whole


def test_a_table_row_keeps_its_header():
    rows = [f"| part{n} | {n} kg | {n * 7} euros |" for n in range(200)]
    text = excerpt("part150", "\n".join(["| Part | Weight | Price |", "| --- | --- | --- |", *rows]))
    assert "| Part | Weight | Price |\n| --- | --- | --- |\n" in text
    assert f"\n{rows[150]}" in text
    assert rows[0] not in text


def test_code_keeps_its_lines_and_a_passage_its_heading():
    code = "```\nif ready:\n    launch_rocket()\n```"
    assert f"### Usage\n{code}" in excerpt("launch rocket", "## Usage", code)


@pytest.mark.parametrize(
    ("query", "fact", "other"),
    [
        ("灯塔有多高", "这座灯塔高四十二米。", "村里的市场每天早上开门。"),
        ("灯台の高さ", "この灯台の高さは四十二メートルです。", "むらのいちばはまいあさひらきます。"),
        ("ประภาคารสูงเท่าไร", "ประภาคารนี้สูงสี่สิบสองเมตร", "ตลาดเปิดทุกเช้า"),
        ("высота маяка", "Высотой маяка считают 42 метра.", "Рынок открыт каждое утро."),
        ("the who", "The Who played there.", "Nobody else came."),
    ],
)
def test_the_fact_is_found_in_any_script(query, fact, other):
    assert fact in excerpt(query, *[other * 10] * 10, fact, *[other * 10] * 10, budget=400)


def test_a_near_duplicate_is_dropped_unless_its_figure_differs():
    texts = [
        f"{opening} toll on the old bridge is {price} euros for each car."
        for opening, price in [("The", 4), ("Today the", 4), ("The", 5)]
    ]
    found = best_passages("bridge toll", [Document([Section(text)]) for text in texts], 1000)
    assert found == [texts[0], "", texts[2]]
