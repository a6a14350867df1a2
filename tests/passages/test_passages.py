import re
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.prose import article, paragraphs
from websearch_mcp.passages import Document, best_passages
from websearch_mcp.passages.meaning import rescore
from websearch_mcp.passages.score import Scored, score_windows
from websearch_mcp.passages.select import select_windows
from websearch_mcp.passages.split import Section, sentences, split_windows

PIECES = [
    "cat ",
    "Dog. ",
    "猫。",
    "\n",
    "\n\n",
    "```",
    "# ",
    "- ",
    "1. ",
    ":",
    "| a | b |\n| --- | --- |\n",
    "| cat | 1 |\n",
    "[a](http://b)",
]
MARKDOWN = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=60).map("".join)


def written(windows):
    """All their text, with each lead once."""
    starts = [
        not before or (before.block, before.lead) != (this.block, this.lead)
        for before, this in pairwise([None, *windows])
    ]
    return "".join(window.lead * is_first + window.text for window, is_first in zip(windows, starts, strict=True))


def excerpt(query, *blocks, budget=1000):
    filler = paragraphs(20)
    [text] = best_passages(query, [Document([Section("\n\n".join([*filler[:10], *blocks, *filler[10:]]))])], budget)
    return text


@given(st.lists(MARKDOWN, min_size=1, max_size=3), st.integers(0, 600))
def test_the_passages_and_their_sources_fit_any_budget(texts, budget):
    found = best_passages("cat dog 猫", [Document([Section(text)], overhead=30) for text in texts], budget)
    assert sum(len(text) + 30 for text in found if text) <= budget


@given(st.text(st.sampled_from("aB1 .!:-。\n")), st.integers(8, 100))
def test_cutting_text_into_windows_loses_and_repeats_nothing(text, size):
    windows = split_windows([Section(text)], size)
    assert re.sub(r"\s", "", written(windows)) == re.sub(r"\s", "", text)


def test_abbreviations_initials_and_ordinals_end_no_sentence():
    whole = [
        "Prof. Dr. J. Smith paid Sen. Lee 3.50 for it, e.g. twice.",
        " It runs from Jan. 15 to Sept. 2 only.",
        " Am 3. Mai 1987.",
        ' "Why?"',
        " 好。",
        "是。",
    ]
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


def from_sources(query, *texts, budget=1000):
    return best_passages(query, [Document([Section(text)]) for text in texts], budget)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The new bridge is safe for heavy lorries.", "The new bridge is not safe for heavy lorries."),
        ("The new bridge is not safe for heavy lorries.", "The new bridge is safe for heavy lorries."),
        ("The toll on the new bridge is 4 euros a car.", "The toll on the new bridge is 5 euros a car."),
        ("The new bridge is closed at 20 degrees or so.", "The new bridge is closed at -20 degrees or so."),
        ("Aldby paid Carlow for the new bridge last year.", "Carlow paid Aldby for the new bridge last year."),
    ],
)
def test_sources_that_disagree_are_both_shown_and_an_exact_repeat_is_not(first, second):
    assert from_sources("new bridge", first, first.upper(), second) == [first, "", second]


def test_the_same_words_under_another_heading_are_new():
    review = "It keeps the rain out for a whole day."
    assert excerpt("rain", "## Tarn", review, "## Fell", review, "## Other").count(review) == 2


def test_words_are_stemmed_and_not_cut():
    texts = ["The capital of Australia is Canberra.", "Austria's capital city is Vienna, where they are running."]
    assert [bool(text) for text in from_sources("Austria", *texts)] == [False, True]
    assert from_sources("runs", *texts)[1]


def test_the_title_the_opening_and_the_engine_s_order_break_a_tie():
    toll, filler = "The toll is {} euros a car in summer.".format, "\n\n".join(paragraphs(6))
    late, early = (Document([Section(f"{filler}\n\n## A\n\n{toll(4)}")]), Document([Section(f"## A\n\n{toll(5)}")]))
    titled, plain = (Document([Section(toll(n))], title=title) for n, title in [(6, "Aldby"), (7, "")])

    def winner(*documents):
        return re.findall(r"\d", "".join(best_passages("Aldby toll", documents, 50)))

    assert (winner(late, early), winner(plain, titled)) == (["5"], ["6"])
    assert winner(plain, Document([Section(toll(3))])) == ["7"]


def test_references_and_menus_come_after_the_text_unless_they_are_asked_for():
    cited = "\n".join(f"- Ann {n}, A history of the harbour's history." for n in range(9))
    row = "| Year | Event |\n| --- | --- |\n| 1902 | Its history began |"
    menu = Section("History\n\nHarbour history", False, (), is_menu=True)
    document = Document([menu, Section(f"{paragraphs(1)[0]}\n\n## Events\n\n{row}\n\n## References\n\n{cited}")])
    assert best_passages("history", [document], 110) == [f"### Events\n{row}"]
    assert "Ann 0" in best_passages("history references", [document], 110)[0]


def test_an_amount_of_money_is_a_price():
    assert "$40" in excerpt(
        "how much is the lantern",
        "## Lantern",
        "It is red.",
        "## Lantern",
        "It is yours for $40.",
        "## Other",
        budget=50,
    )


@pytest.mark.parametrize(
    "lead", ["Here's how:", "`--amend`", "Can it be undone?", f"{paragraphs(1, 9)[0]} Here's how:"]
)
@pytest.mark.parametrize("below", ["Press zebra twice.", "```\nzebra --twice\n```", "1. Press zebra.\n2. Wait."])
def test_a_lead_in_a_term_or_a_question_and_what_follows_it_come_together(lead, below):
    for query in ("here amend undone", "zebra"):
        assert f"{lead[-11:]}\n{below}" in excerpt(query, "## A", lead, below, "## B")


def test_a_lead_in_before_a_heading_comes_with_the_text_below_that():
    assert "Press it twice." in excerpt("reset", "To reset it, do this:", "## First", "Press it twice.", "## B")


def test_a_review_comes_with_the_name_of_its_subject():
    assert "### Tarn 40 > Verdict\nIt leaks." in excerpt(
        "leaks", "## Tarn 40", paragraphs(1, 8)[0], "### Verdict", "It leaks.", "## B"
    )
    assert "Tarn 40\n" in excerpt("leaks", "Tarn 40", f"{' '.join(paragraphs(3, 8))} It leaks.", "## B", budget=500)


def test_a_price_stays_with_the_item_before_it():
    text = excerpt("zebra", "## Shop", "- Rug", "$10", "- Zebra", "$20", "## B", budget=30)
    assert text == "### Shop\n- Zebra\n$20"


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("- Rug\n- Zebra\n- Lamp", "[…]\n- Zebra\n[…]"),
        ("Buy:\n\n- Zebra\n- Rug and another rug", "Buy:\n- Zebra\n[…]"),
        ("Zebra" + " and so on" * 20 + ".", "Zebra and so on and so on and so on and […]"),
    ],
)
def test_what_is_left_out_of_a_list_or_a_sentence_is_marked(block, expected):
    assert from_sources("zebra", block, budget=len(expected) + 2) == [expected]


def test_rows_that_are_left_out_are_marked():
    rows = [f"| {name} {'x' * 40} |" for name in ("Rug", "Zebra", "Lamp")]
    [text] = from_sources("zebra", "\n".join(["| A |", "| --- |", *rows]), budget=90)
    assert text.split("\n") == ["| A |", "| --- |", "| […] |", rows[1], "| […] |"]


def test_a_list_that_answers_comes_whole_or_as_its_items_names():
    names = [f"Firm{n}" for n in range(1, 9)]
    texts = [f"{text} It is a large insurer." if n % 3 == 0 else text for n, text in enumerate(paragraphs(8, 5))]
    short = "\n".join(f"- {name}" + ", an insurer" * (name == "Firm3") for name in names)
    long = "\n".join(f"{n}. {name}: {text}" for n, (name, text) in enumerate(zip(names, texts, strict=True), 1))
    headed = "\n\n".join(
        f"## {n}. {name}\n\n{text}" for n, (name, text) in enumerate(zip(names, texts, strict=True), 1)
    )
    for listing in (short, long, headed, headed.replace("## ", "")):
        assert re.findall(r"Firm\d", excerpt("top 8 insurers", "# A", listing, "# B", budget=1800)) == names
    assert len(re.findall(r"Firm\d", excerpt("insurer", "# A", headed, "# B", budget=1800))) == 3


def test_a_window_that_does_not_fit_gives_its_best_sentence():
    long = f"{paragraphs(1)[0][:90]}. The zebra crossing is closed. {paragraphs(1, 3)[0][:90]}."
    assert best_passages("zebra crossing", [Document([Section(long)], overhead=940)], 1000) == [
        "[…] The zebra crossing is closed. […]"
    ]


def test_a_passage_stands_only_under_a_heading_of_its_own_part(server, web):
    side = "<aside><h3>ABOUT US</h3><p>We sell rugs.</p></aside><div><h3>Colour</h3><p>Red</p></div>"
    html = article(side, "<p>The zebra came.</p>").replace(
        "</body>", "<div id=comments><h2>9 Comments</h2></div><footer>A zebra left.</footer>"
    )
    text = server.text("fetch_page", url=web.add("https://site.test/", html), query="zebra")
    assert (text.count("zebra"), "###" in text) == (2, False)


def test_the_query_s_rarest_word_is_heard_among_its_common_ones():
    common = [f"## Sourdough bread {n}\n\nMake sourdough bread {n}, and make sourdough bread again." for n in range(3)]
    rare = f"## Tools\n\n{paragraphs(1, 4)[0][:200]} and no mixer."
    assert "no mixer" in excerpt("mixer to make sourdough bread", *common, rare, "## End", budget=400)


def test_function_words_of_other_languages_match_nothing():
    texts = ["Das ist nicht mit einer Frage zu lösen, die sich auf dem Weg stellt.", "Die Maut ist hoch und wird so."]
    assert from_sources("Wer zahlt nicht mit, wo sich die Maut auf dem Land lohnt?", *texts) == ["", texts[1]]


def test_a_name_counts_for_as_much_as_a_word_of_a_script_with_no_spaces():
    texts = ["ยานี้คือยาอะไรก็ได้ที่ใช้ในบ้าน", "NASUWT เป็นสหภาพแรงงาน"]
    assert from_sources("NASUWT คืออะไร", *texts)[1] == texts[1]


def test_a_list_under_one_heading_is_not_answered_with_all_the_page_s_headings():
    parts = [f"## {name}\n\n{text}" for name, text in zip(["News", "Team", "Jobs", "Blog"], paragraphs(4), strict=True)]
    sections = [Section("\n\n".join([*parts, "## Hosting options", "Shared or managed hosting."]))]
    [text] = best_passages("hosting options", [Document(sections, title="Hosting")], 1000)
    assert text == "### Hosting options\nShared or managed hosting."


def test_unnumbered_headings_are_a_list_only_on_a_page_about_the_query_s_subject():
    names = ["Tarn", "Fell", "Crag", "Moor"]
    parts = [f"## {name}\n\n{text}" for name, text in zip(names, paragraphs(4), strict=True)]
    sections = [Section("\n\n".join(parts) + " It is the best of our hiking tents.")]

    def headings(title):
        [text] = best_passages("best hiking tents", [Document(sections, title=title)], 1000)
        return re.findall(r"### (\w+)", text)

    assert (headings("Hiking tents"), headings("About our shop")) == (names, ["Moor"])


def test_a_heading_may_link_to_a_long_address():
    heading = f"## [Zebras](https://site.test/{'a' * 400})"
    assert excerpt("stripes", heading, "They have stripes.", "## B") == "### Zebras\nThey have stripes."


@pytest.mark.parametrize("query", ["the printer isn't printing", "what’s up, printer doesn’t print"])
def test_a_contraction_in_the_query_matches_nothing(query):
    texts = ["What’s more, it isn't and doesn’t.", "Restart the printer to print again."]
    assert from_sources(query, *texts) == ["", texts[1]]


@pytest.mark.parametrize(("logit", "is_shown"), [(-4, True), (-6, False)])
def test_a_passage_that_the_model_rejects_is_left_out_although_it_has_the_words(logit, is_shown):
    texts = ["The bridge toll is 4 euros.", "Bells toll for the bridge club."]
    model = SimpleNamespace(is_multilingual=True, logits=lambda _, some: (logit if "club" in t else 5 for t in some))
    found = best_passages("bridge toll", [Document([Section(text)]) for text in texts], 1000, model)
    assert found == [texts[0], texts[1] * is_shown]


def test_the_same_words_about_another_subject_of_the_query_are_new():
    text = "The museum is closed on Monday and open on all other days."
    documents = [Document([Section(text)], title=title) for title in ("Art Museum", "Toy Museum", "Art news")]
    assert best_passages("art or toy museum on Monday", documents, 1000) == [text, text, ""]


def test_a_table_row_keeps_the_row_that_names_its_group():
    others = "\n".join(f"| Item {n} | {n} |" for n in range(60))
    groups = [f"| Fiscal {year} |  |\n{others}\n| Europe | {amount} |" for year, amount in [(2025, 900), (2024, 400)]]
    [text] = from_sources("Europe", "\n".join(["| Item | Sum |\n| --- | --- |", *groups]), budget=800)
    assert re.findall(r"Fiscal \d+|Europe \| \d+", text) == [
        "Fiscal 2025",
        "Europe | 900",
        "Fiscal 2024",
        "Europe | 400",
    ]
    [text] = from_sources("Europe 2024", "\n".join(["| Item | Sum |\n| --- | --- |", *groups]), budget=200)
    assert re.findall(r"Europe \| \d+", text) == ["Europe | 400"]


def best_score(query, *sections, position=0):
    """The best score of a document that follows `position` empty ones."""
    documents = [*[Document([])] * position, Document(sections)]
    return max(score_windows(query, documents, [split_windows(each.sections, 350) for each in documents])[-1].scores)


def test_a_phrase_an_outer_heading_main_content_and_an_earlier_hit_each_raise_a_score():
    toll = "The bridge toll rose today."
    assert best_score("bridge toll", Section(toll)) > best_score("bridge toll", Section("The bridge rose toll today."))
    under_aldby, under_carlow = (Section(toll, headings=(f"# {town}", "## Fees")) for town in ("Aldby", "Carlow"))
    assert best_score("Aldby toll", under_aldby) > best_score("Aldby toll", under_carlow)
    assert best_score("toll", Section(toll)) > best_score("toll", Section(toll), position=3)
    opening = Section("\n\n".join(paragraphs(200)))  # Far below it, the opening counts for next to nothing.
    assert best_score("zebra", opening, Section("A zebra.")) > 1.2 * best_score(
        "zebra", opening, Section("A zebra.", False)
    )


def test_another_source_s_best_passage_comes_before_a_slightly_better_second_one():
    documents = [Document([Section("It is four."), Section("It is five.")]), Document([Section("It is nine.")])]
    pages = [split_windows(document.sections, 350) for document in documents]
    assert select_windows("toll", documents, pages, [[1, 0.95], [0.9]], 28) == ["It is four.", "It is nine."]


def test_a_page_with_little_of_the_query_is_left_out_however_rare_its_word():
    texts = ["The Aldby bridge toll for a lorry is 9 euros.", "In winter, all winter, our winter coats are on sale."]
    assert from_sources("Aldby bridge toll lorry winter", *texts) == [texts[0], ""]


def test_the_model_is_shown_a_good_page_s_passages_that_share_no_word_with_the_query():
    model = SimpleNamespace(is_multilingual=True, logits=lambda _, some: (5 * ("sunrise" in text) for text in some))
    document = Document([Section("## A\n\nThe market is large.\n\n## B\n\nStalls go up at sunrise.")])
    assert "sunrise" in best_passages("when does the market open", [document], 1000, model)[0]


def test_of_two_passages_that_the_words_and_the_model_rate_alike_the_earlier_wins():
    model = SimpleNamespace(is_multilingual=True, logits=lambda _, some: (0 for _ in some))
    document = Document([Section("It is four."), Section("It is five.")])
    scored = Scored(split_windows(document.sections, 350), [1, 1], may_be_english=True)
    [[first, second]] = rescore("toll", [document], [scored], model)
    assert first > second
