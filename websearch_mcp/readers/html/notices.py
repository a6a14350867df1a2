"""Finds a page's own corrections and updates, which may withdraw what the rest of it says."""

import re

from websearch_mcp.readers.html import boilerplate
from websearch_mcp.readers.html.dates import MONTH
from websearch_mcp.readers.html.layout import Box, Layout, TextBlock

CORRECTION = (
    r"corrections?|corrected|clarifications?|erratum|errata|corrigendum|retraction|retracted|korrektur|berichtigung"
    r"|richtigstellung|rectificatif|corrección|fe de erratas?|rettifica|correção|rectificatie"
)
UPDATE = r"updated?|edit|aktualisierung|nachtrag|mise à jour|actualización|aggiornamento|atualização"
CLOCK_WORD = r"\b(?:on|at|[a-z]{3,6}day|[a-z]{1,3}t|utc)\b|[ap]\.?m\b"  # With weekdays and time zones.
WHEN = rf"(?:[\s\d.,/()#]|(?<=\d)(?:[:-](?=\d)|st|nd|rd|th)|{MONTH}|{CLOCK_WORD})"  # A piece of a date or a time.
PAGE = r"(?:article|story|post|page|paper|piece|report|review|guide|recipe)"
LABELLED = re.compile(rf"\W{{0,3}}(?:{CORRECTION}|{UPDATE})\b{WHEN}{{0,40}}+[:–—-](.+)", re.IGNORECASE | re.DOTALL)
# A manual's "Update" says how to update, and "Updated 3 May" is a byline.
# So that word needs a colon or a date, or a word of change in the text below it.
HEADING = re.compile(rf"\W*(?:(?:{CORRECTION})\b{WHEN}{{0,40}}+:?|update\b(?=.*[\d:]){WHEN}{{0,40}}+:?)", re.IGNORECASE)
EDITORS_NOTE = re.compile(r"\W{0,3}(?:editor.?s.? note|note from the editors?|anmerkung der redaktion)", re.IGNORECASE)
STATES_CHANGE = re.compile(
    rf"\b(?:(?:earlier|previous|original) version of (?:this|the) {PAGE}"
    rf"|this {PAGE} (?:was|has been) (?:amended|corrected|retracted|withdrawn"
    r"|(?:updated|revised|edited)\b.{0,40}\bto (?:correct|clarify|reflect|remove)))",
    re.IGNORECASE,
)
CHANGE_WORD = re.compile(r"correct|retract|incorrect|misstat|error|no longer|\bsince\b|korrigiert", re.IGNORECASE)
NAMES = frozenset("correction corrections clarification erratum retraction update".split())
NOT_OWN_NAMES = boilerplate.COMMENT_NAMES | boilerplate.BANNER_NAMES
LONGEST_NOTICE = 1000
REACH = 6  # How many blocks a notice may stand before or after the main content.
MOST_NOTICES = 4  # With more, the page is a log of updates, and none of them stands above the others.


def says_something(text: str) -> bool:
    """Whether a text is a statement, and not only a date and an author."""
    plain_words = sum(word.islower() for word in re.findall(r"[^\W\d]{3,}", text))
    return plain_words >= (1 if text.endswith((".", "!")) else 3)


def heads_notice(heading: str, text: str) -> bool:
    return bool(HEADING.fullmatch(heading) or (heading.lower() == "update" and CHANGE_WORD.search(text)))


def is_worded_as_notice(text: str) -> bool:
    if labelled := LABELLED.match(text):
        return says_something(labelled[1])
    if EDITORS_NOTE.match(text) and CHANGE_WORD.search(text):
        return True
    return ("version" in text or "his " in text) and bool(STATES_CHANGE.search(text, 0, 250))


def is_named_as_notice(page: Layout, box: Box) -> bool:
    is_note = not box.controls and page.length(box) < LONGEST_NOTICE and not page.has_title(box)
    return is_note and not boilerplate.names(box).isdisjoint(NAMES)


def is_statement(block: TextBlock) -> bool:
    is_text = not (block.level or block.is_data or block.is_control)
    return is_text and block.unlinked > block.linked and len(block.text) < LONGEST_NOTICE


def is_about_another_text(page: Layout, block: TextBlock) -> bool:
    """Whether a block stands in a comment, a banner, a menu or a quotation."""
    boxes = (box for box in [block.box, *block.box.ancestors()] if not page.has_title(box))
    small = (box for box in boxes if page.prose(box) < page.prose.total * boilerplate.MOST_OF_THE_TEXT)
    return any(box.tag in ("nav", "blockquote") or boilerplate.names(box) & NOT_OWN_NAMES for box in small)


def notice_at(page: Layout, number: int) -> range | None:
    """Return the positions of the notice whose text is this block, with its heading if it has one."""
    block = page.blocks[number]
    if not page.visible[number] or not is_statement(block):
        return None
    before = page.blocks[number - 1]
    if number and number - 1 != page.title and not before.links and heads_notice(before.text, block.text):
        return range(number - 1, number + 1) if says_something(block.text) else None
    is_named = any(is_named_as_notice(page, box) for box in (block.box, block.box.parent) if box)
    is_named = is_named and block.text.endswith(".") and says_something(block.text)
    return range(number, number + 1) if is_named or is_worded_as_notice(block.text) else None


def mark_notices(page: Layout) -> None:
    """Mark the notices in and next to the main content as main content, and list them in the layout."""
    if True not in page.main:
        return
    start, end = page.main.index(True), len(page.main) - page.main[::-1].index(True)
    start, end = max(start - REACH, 0), min(end + REACH, len(page.main))
    for box in page.blocks[page.title].box.ancestors() if page.title is not None else ():
        if box.tag == "article":
            start, end = min(start, box.start), max(end, box.end)
            break
    found = (notice for number in range(start, end) if (notice := notice_at(page, number)))
    notices = [notice for notice in found if not is_about_another_text(page, page.blocks[notice[-1]])]
    if len(notices) <= MOST_NOTICES:
        page.notices = notices
        for notice in notices:
            page.mark(notice.start, notice.stop)
