import pytest
from hypothesis import given
from hypothesis import strategies as st

from websearch_mcp.passages.question import parse


def parts(text):
    return [part.text for part in parse(text).parts(lambda phrase: " ".join(phrase) in "point and shoot, tarn 40")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("bridge toll and when does the ferry leave", ["bridge toll", "when does the ferry leave"]),
        ("weight Tarn 40 vs Fell in grams", ["weight Tarn 40 in grams", "weight Fell in grams"]),
        ("was kostet die Maut und wann fährt die Fähre", ["was kostet die Maut", "wann fährt die Fähre"]),
        ("prix du péage et horaires du bac", ["prix du péage", "horaires du bac"]),
        ("цена проезда и когда уходит паром", ["цена проезда", "когда уходит паром"]),
        ("过桥费和渡轮时间", ["过桥费", "渡轮时间"]),
    ],
)
def test_a_question_is_split_into_its_parts(text, expected):
    assert parts(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "population of Paris, Texas today",
        "cheap point and shoot cameras",
        "pros and cons of heat pumps",
        "who designed the game and who reworked it",
        "Which firm makes salt mills and pepper mills?",
    ],
)
def test_one_thing_is_not_split(text):
    assert parts(text) == [text]


def test_a_word_is_not_taken_for_more_than_it_is():
    assert (parse("which class is it").wants_list, parse("which classes are there").wants_list) == (False, True)
    assert not parse("alternating current frequency").wants_news
    assert parse("how much does a blue whale weigh").words == ["much", "blue", "whale", "weigh"]
    assert parse("C++ or C# in python3.11").words == ["c++", "c#", "python", "3.11"]


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        ("camera under $800", "Was $1,099.00, now $799.99", 1),
        ("camera under $800", "24 MP, $1,099.00", -1),
        ("camera under 800 dollars", "$650", 1),
        ("camera under 800", "Tarn 4, €1,099", -1),
        ("camera under 800 with a flash", "$650", 1),
        ("camera under €800", "€1.299", -1),
        ("camera under 800 euros", "1 299,00 €", -1),
        ("camera under 1.000 €", "EUR 649,99", 1),
        ("camera under CHF 800", "CHF 1'049.–", -1),
        ("camera under $800", "Tarn 4 $950", -1),
        ("camera under 1.5 kg", "It weighs 1.250 kg.", 1),
        ("camera max $800", "$950", -1),
        ("camera <$800", "$650", 1),
        ("camera 800 dollars or less", "$950", -1),
        ("camera between $400 and $700", "$350", -1),
        ("camera between $400 and $700", "$650", 1),
        ("camera under $1k", "$950", 1),
        ("camera no more than $800", "$650", 1),
        ("camera not over $800", "$950", -1),
        ("camera that doesn't cost more than $800", "$650", 1),
        ("camera no less than 50 megapixels", "61MP", 1),
        ("camera not refurbished under $800", "$650", 1),
        ("entry for children under 5", "Adults pay $8.", 0),
        ("camera under $800", "It weighs 500 g.", 0),
        ("camera with more than 50 megapixels", "61MP sensor, $3,000", 1),
        ("camera with more than 50 megapixels", "33-megapixel sensor, 120 fps", -1),
    ],
)
def test_a_bound_is_compared_with_quantities_of_its_unit(question, text, expected):
    assert parse(question).bound.agreement(text) == expected


@given(st.lists(st.sampled_from(["a", "toll", "and", "vs", "?", "under", "$5", "2025", "latest", "和", ",", "how"])))
def test_any_words_parse_into_one_to_four_parts(tokens):
    assert 1 <= len(parts(" ".join(tokens))) <= 4


@pytest.mark.parametrize("question", ["Tarn Pro Max 256 GB", "differences between 3 and 4", "python 3.9 or above"])
def test_other_numbers_are_no_bound(question):
    assert parse(question).bound is None


@given(st.text("0123456789.,' k$€٣²"))
def test_any_digits_and_signs_can_be_compared_with_a_bound(text):
    assert (parse(f"under {text}").bound or parse("under $5").bound).agreement(text) in (-1, 0, 1)
