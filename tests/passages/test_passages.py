import re
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.passages.asking import ask, document, quoted
from tests.prose import article, paragraphs
from websearch_mcp.document.blocks import Code, Heading, Item, Paragraph, Table
from websearch_mcp.document.nesting import nest
from websearch_mcp.document.sentences import sentence_starts
from websearch_mcp.document.tree import Section
from websearch_mcp.passages.answer import build_index, rank_by_words
from websearch_mcp.passages.index import Document
from websearch_mcp.passages.question import parse
from websearch_mcp.passages.summary import summaries
from websearch_mcp.passages.weights import load_weights, weights_name

TEXT = st.lists(st.sampled_from(["cat ", "Dog. ", "猫。", "\n", ":", "4 ", "`", "<a "]), min_size=1, max_size=40).map(
    "".join
)
ROW = st.lists(TEXT | st.just(""), min_size=1, max_size=3)
BLOCKS = st.lists(
    st.one_of(
        st.builds(Heading, TEXT, st.integers(1, 3)),
        st.builds(Paragraph, TEXT, st.booleans()),
        st.builds(Item, TEXT, st.sampled_from(["-", "2.", ""]), st.sampled_from([(), ("-",)])),
        st.builds(Table, ROW, st.lists(ROW, min_size=1, max_size=6)),
        st.builds(Code, TEXT),
    ),
    max_size=12,
)


def excerpt(query, *blocks, budget=1000):
    filler = paragraphs(20)
    return quoted(query, [document(*filler[:10], *blocks, *filler[10:])], budget)[0]


@given(st.lists(BLOCKS, min_size=1, max_size=3), st.integers(0, 1200))
def test_the_passages_and_their_sources_fit_any_budget(pages, budget):
    documents = [Document(nest([Section(blocks)]), overhead=30) for blocks in pages]
    found = ask("best cat dog 猫", documents, budget)
    assert sum(len(text) + 30 for text in found.excerpts.values()) <= budget
    assert sum(len(text) + 30 for text in summaries(documents, budget).values()) <= budget


@given(
    BLOCKS.map(lambda blocks: [each for each in blocks if not isinstance(each, Heading | Table)]), st.integers(8, 100)
)
def test_cutting_blocks_into_windows_loses_and_repeats_nothing(blocks, size):
    [page] = build_index([parse("cat")], [Document(nest([Section(blocks)]))], size).pages
    numbers = [number for window in page.windows for number in window.numbers]
    assert [number for number in numbers if page.pieces[number].block] == [
        number for number, piece in enumerate(page.pieces) if piece.block
    ]


def test_abbreviations_initials_and_ordinals_end_no_sentence():
    whole = [
        "Prof. Dr. J. Smith paid Sen. Lee 3.50 for it, e.g. twice.",
        " It runs from Jan. 15 to Sept. 2 only.",
        " Am 3. Mai 1987.",
        ' "Why?"',
        " 好。",
        "是。",
    ]
    text = "".join(whole)
    spans = pairwise([0, *sentence_starts(text), len(text)])
    assert [text[start:end].strip() for start, end in spans] == list(map(str.strip, whole))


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
    return quoted(query, list(map(document, texts)), budget)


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


def best_score(query, *documents):
    """The best score of each document."""
    index = build_index([parse(query)], documents)
    [ranking] = rank_by_words(index, [parse(query)], load_weights()[weights_name(has_model=False, is_english=True)])
    scored = list(zip(index.places, ranking.scores, strict=True))
    return [max(score for (own, _), score in scored if own is page) for page in index.pages]


def test_the_title_the_opening_a_heading_main_content_and_an_earlier_hit_each_raise_a_score():
    toll = "The bridge toll rose today."
    pairs = [
        (document(toll, title="Aldby"), document(toll)),
        (document(toll), document(*paragraphs(6), "## A", toll)),
        (document("# Aldby", "## Fees", toll), document("# Carlow", "## Fees", toll)),
        (document(toll), document(toll, role="aside")),
    ]
    for better, worse in pairs:
        assert best_score("Aldby bridge toll", better, worse)[0] > best_score("Aldby bridge toll", worse, better)[0]
    first, second = best_score("toll", document(toll), document(toll))
    assert first > second


@pytest.mark.parametrize(
    ("query", "other", "answer"),
    [
        ("how high is the toll", "The toll is high.", "The toll is 4 crowns high."),
        ("who took the toll", "A man took the toll.", "It was Ada took the toll."),
    ],
)
def test_a_passage_with_the_kind_of_thing_that_is_asked_for_comes_first(query, other, answer):
    assert next(iter(ask(query, [document(other), document(answer)], 1000).excerpts)) == 1


def test_references_and_menus_come_after_the_text_unless_they_are_asked_for():
    cited = "\n".join(f"- Ann {n}, A history of the harbour's history." for n in range(9))
    row = "| Year | Event |\n| --- | --- |\n| 1902 | Its history began |"
    menu = document("History", "Harbour history", role="menu")
    text = document(paragraphs(1)[0], "## Events", row, "## References", cited)
    page = Document([*menu.sections, *text.sections])
    assert quoted("history", [page], 110) == [f"### Events\n{row}"]
    assert "Ann 0" in quoted("history references", [page], 300)[0]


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
        assert f"{lead[-11:]}\n{below}" in excerpt(query, "## A", lead, below, "## B").replace("\n\n", "\n")


def test_a_lead_in_before_a_heading_comes_with_the_text_below_that():
    assert "Press it twice." in excerpt("reset", "To reset it, do this:", "## First", "Press it twice.", "## B")


def test_a_review_comes_with_the_name_of_its_subject():
    review = ["## Tarn 40", *paragraphs(4, 8), "### Verdict", "It leaks.", "## B"]
    assert excerpt("leaks", *review, budget=60) == "### Tarn 40 > Verdict\nIt leaks."
    assert "Tarn 40\n" in excerpt("leaks", "Tarn 40", f"{' '.join(paragraphs(3, 8))} It leaks.", "## B", budget=500)


def test_a_heading_that_recurs_for_each_product_comes_with_that_product():
    specs = [
        f"### {name}\n\n### Specs\n\nIt is {colour}."
        for name, colour in [("Tarn", "red"), ("Fell", "teal"), ("Crag", "tan")]
    ]
    assert excerpt("teal", "## Tents", *specs, "## B") == "### Tents > Fell > Specs\nIt is teal."


def test_a_price_stays_with_its_product_across_a_menu():
    parts = [("Tarn\nA tent", "main"), ("9 colours", "menu"), ("$10", "main"), ("Fell\nA tent", "main")]
    [text] = quoted("tarn fell", [Document(nest([Section([Paragraph(text)], role) for text, role in parts]))])
    assert text == "Tarn\nA tent\n\n[…] $10\n\nFell\nA tent"


def test_a_price_stays_with_the_item_before_it():
    shop = [f"- A rug. {paragraphs(1)[0]}\n- A mat.", "$10", "- Zebra\n- print", "$20"]
    assert excerpt("zebra", "## Shop", *shop, "## B", budget=120).endswith("- Zebra\n- print\n\n$20")


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("- Rug {0}\n- Zebra {0}\n- Lamp {0}", "- […]\n- Zebra {0}\n- […]"),
        ("Buy:\n\n- Zebra {0}\n- Rug {0}", "Buy:\n- Zebra {0}\n- […]"),
        ("```\nrug {0}{0}\nzebra {0}\nlamp {0}{0}\n```", "```\n[…]\nzebra {0}\n[…]\n```"),
        ("A|B\n-|-\nRug|{0}\nZebra|{0}\nLamp|{0}", "| A | B |\n| --- | --- |\n| […] |\n| Zebra | {0} |\n| […] |"),
    ],
)
def test_what_is_left_out_of_a_list_a_table_or_code_is_marked(block, expected):
    block, expected = (text.format("x" * 30) for text in (block, expected))
    assert from_sources("zebra", block, budget=len(expected) + 2) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "```\n" + "zebra(1);" * 60 + "\n\n\n" + "  zebra(2)\n" * 9 + "```",
        "".join(f"斑马在第{n}块草地上跑。" for n in range(40)),
    ],
)
def test_pieces_that_follow_each_other_are_joined_as_they_were(text):
    assert from_sources("zebra 斑马 example", text, budget=900) == [text]


def test_what_is_left_out_of_a_sentence_is_marked():
    [text] = from_sources("zebra", "Zebra" + " and so on" * 20 + ".", budget=50)
    assert re.fullmatch(r"Zebra( and| so| on)+ \[…\]", text)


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
    assert quoted("zebra crossing", [document(long, overhead=940)], 1000) == ["The zebra crossing is closed."]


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


def test_a_query_of_only_function_words_of_two_languages_is_matched():
    text = "Das MIT ist nicht mit der Schule von Aldby zu verwechseln, and the rest."
    assert from_sources("what is the MIT", text) == [text]


def test_a_name_counts_for_as_much_as_a_word_of_a_script_with_no_spaces():
    texts = ["ยานี้คือยาอะไรก็ได้ที่ใช้ในบ้าน", "NASUWT เป็นสหภาพแรงงาน"]
    assert from_sources("NASUWT คืออะไร", *texts)[1] == texts[1]


def test_a_list_under_one_heading_is_not_answered_with_all_the_page_s_headings():
    parts = [f"## {name}\n\n{text}" for name, text in zip(["News", "Team", "Jobs", "Blog"], paragraphs(4), strict=True)]
    [text] = quoted(
        "hosting options", [document(*parts, "## Hosting options", "Shared or managed hosting.", title="Hosting")]
    )
    assert text == "### Hosting options\nShared or managed hosting."


def test_plain_headings_are_a_list_only_when_one_is_asked_for_and_they_are_about_it():
    names = ["Tarn", "Fell", "Crag", "Moor"]

    def headings(query, title="", above="Our choice"):
        texts = (f"{text} {'It is a hiking tent.' * (n > 0)}" for n, text in enumerate(paragraphs(4)))
        page = document(f"## {above}", *map("### {}\n\n{}".format, names, texts), title=title)
        return re.findall("|".join(names), quoted(query, [page])[0])

    assert headings("best hiking tent", title="Hiking tents") == names
    assert headings("best hiking tent", above="Hiking tents") == names
    assert headings("best hiking tent", title="Aldby Outdoor") == names[1:]
    assert headings("hiking tent", title="Hiking tents") == names[1:]


def test_a_headline_keeps_its_link_and_running_text_does_not():
    headline, tracked = "[Zebras return to the valley](https://site.test/a)", "https://site.test/a?utm_source=b"
    for block in (f"## {headline}", f"- {headline}\n- Rugs"):
        assert headline in excerpt(
            "zebras", block.replace("https://site.test/a", tracked), "They have stripes.", "## B"
        )
    assert excerpt("zebras", "## A", f"We hear that {headline} at last.", "## B").endswith("valley at last.")


@pytest.mark.parametrize("query", ["the printer isn't printing", "what’s up, printer doesn’t print"])
def test_a_contraction_in_the_query_matches_nothing(query):
    texts = ["What’s more, it isn't and doesn’t.", "Restart the printer to print again."]
    assert from_sources(query, *texts) == ["", texts[1]]


def fake_model(logit):
    return SimpleNamespace(
        is_multilingual=True, logits=lambda pairs: (logit(*pair) for pair in pairs), rarity=lambda _: 0
    )


def test_a_passage_that_the_model_rejects_comes_after_one_with_fewer_of_the_words():
    pages = [document("Bells toll for the bridge club."), document("The toll is 4 euros.")]
    model = fake_model(lambda _, text: -8 if "club" in text else 8)
    assert [next(iter(ask("bridge toll", pages, 1000, each).excerpts)) for each in (None, model)] == [0, 1]


def test_the_same_words_about_another_subject_of_the_query_are_new():
    text = "The museum is closed on Monday and open on all other days."
    documents = [document(text, title=title) for title in ("Art Museum", "Toy Museum", "Art news")]
    assert quoted("art or toy museum on Monday", documents) == [text, text, ""]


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
    [text] = from_sources("Europe 2024", "\n".join(["| Item | Sum |\n| --- | --- |", *groups]), budget=110)
    assert re.findall(r"Europe \| \d+", text) == ["Europe | 400"]


def test_a_page_with_little_of_the_query_is_left_out_however_rare_its_word():
    texts = ["The Aldby bridge toll for a lorry is 9 euros.", "In winter, all winter, our winter coats are on sale."]
    assert from_sources("Aldby bridge toll lorry winter", *texts) == [texts[0], ""]


def test_the_model_is_shown_passages_that_share_no_word_with_the_query():
    page = document("## A", "It opens at nine.", "## B", "Admission is by donation.")
    model = fake_model(lambda _, text: 8 if "Admission" in text else -8)
    assert quoted("what do I pay to get in", [page], model=model)[0].endswith("Admission is by donation.")
    assert quoted("what do I pay to get in", [page]) == [""]


def test_a_short_reply_is_not_padded_with_what_neither_the_words_nor_the_model_favour():
    page = document("## Tolls", "The toll is 4 euros.", "## Meals", "We serve soup.")
    model = fake_model(lambda _, text: -4 if "soup" in text else 5)
    assert quoted("toll", [page], model=model) == ["### Tolls\nThe toll is 4 euros."]


def test_text_outside_the_main_content_needs_a_word_of_the_question_whatever_the_model_says():
    footer = Section([Paragraph("All rights reserved.")], "aside")
    page = Document(nest([Section([Paragraph("The toll is 4 euros.")]), footer]), title="The toll")
    assert quoted("toll", [page], model=fake_model(lambda *_: 5)) == ["The toll is 4 euros."]


def test_a_word_that_is_rare_in_the_language_and_in_no_page_makes_a_match_weak():
    def is_weak(rarity):
        model = fake_model(lambda *_: 2)
        model.rarity = lambda _: rarity
        return ask("ferry fare Quillon", [document("The ferry fare is 4 euros.")], 1000, model).verdict.is_weak

    assert (is_weak(0), is_weak(1)) == (False, True)


def test_a_passage_that_answers_far_better_without_a_word_that_it_lacks_is_a_near_miss():
    pages = [document("The licence fee is 75 euros in Aldby."), document("We toured Carlow in May.")]

    def is_weak(without_carlow):
        model = fake_model(lambda query, text: -9 if "toured" in text else -1 if "Carlow" in query else without_carlow)
        model.is_multilingual = False
        return ask("licence fee in Carlow", pages, model=model).verdict.is_weak

    assert (is_weak(-1), is_weak(9)) == (False, True)


@pytest.mark.parametrize(
    ("query", "context"), [("toll", ""), ("aldby toll for roads in summer", "Aldby Roads Summer\n")]
)
def test_of_a_title_and_outer_labels_the_model_reads_the_question_s_words_once(query, context):
    shown = []
    model = fake_model(lambda _, text: shown.append(text) or 5)
    blocks = "# Aldby bridge", "## Summer toll", "### Cars", "The toll is 4 euros."
    ask(query, [document(*blocks, title="Aldby bridge | Roads")], model=model)
    assert shown == [f"{context}Cars\nThe toll is 4 euros."]


def test_the_model_reads_on_while_the_next_window_could_rival_the_best():
    def count_read(texts, logit):
        shown = set()
        model = fake_model(lambda _, text: shown.add(text) or logit)
        ask("bridge toll", [document(*(f"## Part {n}\n\n{text}" for n, text in enumerate(texts)))], model=model)
        return len(shown)

    alike, one_likely = ["The bridge toll rose."] * 40, ["The bridge toll rose.", *["It rained."] * 39]
    assert count_read(one_likely, 9) == 8
    assert (count_read(one_likely, -11), count_read(alike, 9)) == (40, 40)


def test_words_that_pages_in_another_language_lack_raise_no_doubt():
    text = "Die Maut für die Brücke ist nicht hoch, und sie wird von der Stadt mit einem Automaten erhoben."
    model = fake_model(lambda *_: 0)
    model.is_multilingual, model.rarity = True, lambda word: 1
    assert not ask("what does crossing the bridge cost", [document(text)], model=model).verdict.is_weak


def test_a_list_whose_headings_are_within_a_bound_comes_whole():
    entries = [f"## {n}. Firm{n}, $4{n}\n\n{text}" for n, text in enumerate(paragraphs(8, 5), 1)]
    text = excerpt("best earbuds under $50", "# Earbuds", *entries, "# B", budget=900)
    assert len(re.findall(r"Firm\d", text)) == 8
