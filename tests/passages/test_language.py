import pytest

from tests.passages.asking import document
from websearch_mcp.passages.answer import build_index
from websearch_mcp.passages.language import detect
from websearch_mcp.passages.question import parse

ENGLISH = "The ferry to Las Vegas leaves at nine, and the fare is four euros."
GERMAN = "Die Fähre legt um neun Uhr ab, und die Fahrt kostet vier Euro."


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (GERMAN, "German"),
        ("j'ai une erreur dans mes logs, je fais quoi", "French"),
        ("Sverige är ett land i norra Europa och har många sjöar.", "Swedish"),
        ("systemctl restart apache2 でサーバーを再起動します。", "Japanese"),
        ("这座灯塔高四十二米。", "Chinese"),
        ("apples oranges bananas pears mango kiwi papaya tomato pasta risotto salsa de luxe", "English"),
        ("RTX 4090 TDP", "English"),
        ("", "English"),
        ("2019 4.5 2020 4.7 2021 5.1", "English"),
        (f"{' '.join(map(str, range(1990, 2030)))} {GERMAN}", "German"),
        ("𠀀𠀁 𰀀", "another language"),
    ],
)
def test_a_text_is_english_unless_it_shows_another_language(text, name):
    assert detect(text).name == name


@pytest.mark.parametrize(
    ("query", "texts", "expected"),
    [
        ("ferry fare", [ENGLISH, ENGLISH, GERMAN], False),
        ("ferry fare", [ENGLISH, GERMAN, GERMAN], True),
        ("las vegas", [ENGLISH], False),
        ("wann legt die Fähre nach Las Vegas ab", [ENGLISH], True),
    ],
)
def test_a_call_is_foreign_by_its_query_or_most_of_its_hits(query, texts, expected):
    assert build_index([parse(query)], list(map(document, texts))).is_english != expected
