"""Marks which of a page's blocks are its main content. Nothing is removed, and repetition counts for nothing."""

import re

from websearch_mcp.pages.formats.html import furniture
from websearch_mcp.pages.formats.html.furniture import names
from websearch_mcp.pages.formats.html.layout import Box, PageKind
from websearch_mcp.pages.formats.html.marks import Marks, Tally, clickable, length, prose
from websearch_mcp.pages.formats.html.threads import keep_posts

BUY = re.compile(r"\W*add to (cart|bag|basket).{0,20}", re.IGNORECASE)
INGREDIENTS = re.compile(r"(ingr[eé]dient(s|es|i)|zutaten)\W*", re.IGNORECASE)
LONG_TEXT = 1000
POST_NAMES = frozenset("post message comment answer reply".split())
TEXT_TAGS = {"p", "ul", "ol", "dl", "pre", "table", "tbody", "tr", "blockquote"}


def mark_main(marks: Marks, kind: PageKind) -> None:
    if kind == "other":
        kind = guess_kind(marks)
    suspects = furniture.find_suspects(marks, kind)
    for box in suspects:
        marks.unmark(box.start, box.end)
    if not (kind == "thread" and keep_posts(marks)):
        keep_frame(marks, suspects, kind)
    furniture.unmark_forms(marks)
    furniture.unmark_small_screen_versions(marks)
    for box in marks.outermost(lambda box: furniture.is_caption(marks, box) or furniture.is_for_screen_readers(box)):
        marks.unmark(box.start, box.end)
    for number, block in enumerate(marks.blocks):
        is_offer = block.is_control and kind == "product" and not block.hidden and furniture.states_offer(block)
        if furniture.is_action(block) or (block.is_control and not is_offer and not labels_next(marks, number)):
            marks.main[number] = False
    mark_footnotes(marks)
    mark_ingredients(marks)
    unmark_empty_headings(marks)


def guess_kind(marks: Marks) -> PageKind:
    """Tell the kind of a page that does not state it."""
    buttons = [block for block in marks.blocks if not block.hidden and BUY.fullmatch(block.plain)]
    if 0 < len(buttons) < 3 and marks.title is not None:
        return "product"
    comments = marks.outermost(lambda box: bool(names(box) & {"comment", "comments"}) and box.tag != "body")
    posts = [box for box in marks.boxes if re.fullmatch(r"\w+\.(post|message|reply)", box.kind)]
    # The posts on the front page of a blog have headings.
    posts = [box for box in posts if not any(block.level for block in marks.blocks[box.start : box.end])]
    said = max(sum(map(marks.prose, comments)), sum(map(marks.prose, posts)) if len(posts) > 2 else 0)
    return "thread" if said > marks.prose.total * 0.4 else "other"


def labels_next(marks: Marks, number: int) -> bool:
    """Whether a button is the label of the text after it, as in a list of questions."""
    block, following = marks.blocks[number], marks.blocks[number + 1 : number + 2]
    if block.level or block.plain.endswith("?") or "aria-expanded" in block.box.attributes:
        return True
    return bool(following) and marks.main[number + 1] and len(block.plain) < 120 and following[0].unlinked > 30


def keep_frame(marks: Marks, suspects: list[Box], kind: PageKind) -> None:
    """Leave only the box that holds the content marked, with the title and without lists of other pages."""
    cards = furniture.find_cards(marks)
    if kind == "product" and is_catalogue(marks, cards):
        kind = "other"
    with_cards = list(marks.main)
    for card in cards:
        marks.unmark(card.start, card.end)
    text, everything = marks.tally(prose), marks.tally(length)
    first_card = next(
        (card.start for card in cards if with_cards[card.start] and card.start > (marks.title or 0)), len(with_cards)
    )
    # A listing has its cards first, and perhaps a long text below them.
    is_article = text.between(0, first_card) > LONG_TEXT and text.total > everything.total * 0.4
    if kind != "product":
        marks.main = with_cards
    frame = find_frame(marks, text if is_article else marks.tally(length), 0.8 if is_article else 0.9)

    words = marks.tally(lambda block: 0 if block.level or block.is_control else block.unlinked)
    for box in suspects:
        is_amid = words.between(frame.start, box.start) > 0 and words.between(box.end, frame.end) > 0
        is_inside = frame.start <= box.start < frame.end
        under_heading = follows_heading(marks, box)
        is_content = (is_amid or under_heading) and furniture.reads_like_content(marks, box, under_heading)
        if is_inside and (is_content or furniture.is_note(box) or furniture.offers_files(marks, box)):
            marks.mark(box.start, box.end)
    unmark_outside(marks, frame)
    furniture.unmark_announced(marks, is_product=kind == "product")
    if is_article or kind == "product":
        for box in marks.outermost(lambda box: furniture.is_link_list(marks, box)):
            marks.unmark(box.start, box.end)


def is_catalogue(marks: Marks, cards: list[Box]) -> bool:
    """Whether a page that describes a product is a list of them: its first price stands in a card."""
    prices = (
        n
        for n in range(marks.title or 0, len(marks.blocks))
        if marks.main[n] and furniture.PRICE.search(marks.blocks[n].plain)
    )
    first = next(prices, -1)
    return len(cards) > 5 and any(card.start <= first < card.end for card in cards)


def follows_heading(marks: Marks, box: Box) -> bool:
    before = box.start - 1
    is_under_heading = before >= 0 and marks.main[before] and marks.blocks[before].level > 0
    return is_under_heading and not furniture.ASIDE_HEADING.fullmatch(marks.blocks[before].plain)


def unmark_empty_headings(marks: Marks) -> None:
    """Unmark each heading that had text under it, none of which is main content."""
    had_text = has_main = False
    below = 0  # The level of the next heading that stays.
    for number in reversed(range(len(marks.blocks))):
        block = marks.blocks[number]
        if not block.level:
            had_text |= marks.visible[number]
            has_main |= marks.main[number]
        elif marks.main[number]:
            if had_text and not (has_main or block.links or below > block.level or number == marks.title):
                marks.main[number] = False
            else:
                below = block.level
            had_text = has_main = False


def find_frame(marks: Marks, measure: Tally, share: float) -> Box:
    """Go down the tree while one child has this share of its parent's text, or is declared to be the content."""
    frame = marks.boxes[0]
    while frame.children:
        declared = [child for child in frame.children if holds_declared(marks, child, measure)]
        best = declared[0] if declared else max(frame.children, key=measure)
        is_enough = declared or measure(best) >= max(measure(frame) * share, measure.total * 0.5, 1)
        if not is_enough or has_equals(marks, frame, best):
            break
        frame = best
    return frame


def holds_declared(marks: Marks, box: Box, measure: Tally) -> bool:
    """Whether a box is or holds a <main> or <article> with the title and a fair part of the text."""
    inner = marks.blocks[marks.title].box if marks.title is not None and marks.has_title(box) else None
    while inner and inner is not box.parent:
        if inner.tag == "article" and measure(inner) > max(LONG_TEXT, measure.total * 0.25):
            return True
        if "main" in (inner.tag, inner.attributes.get("role")) and measure(inner) > measure.total * 0.4:
            return True
        inner = inner.parent
    return False


def has_equals(marks: Marks, frame: Box, child: Box) -> bool:
    """Whether a child's siblings are content too: further paragraphs, sections or posts."""
    if not child.children or (child.tag in TEXT_TAGS and frame.tag not in ("table", "tbody")):
        return True
    for other in frame.children:
        if other is child or not any(marks.main[other.start : other.end]) or marks.link_share(other) > 0.5:
            continue
        is_post = other.kind == child.kind and (child.tag in ("article", "section") or names(child) & POST_NAMES)
        is_text = other.tag in TEXT_TAGS and frame.tag not in ("body", "table", "tbody") and marks.length(other) > 20
        if is_post or is_text or names(other) & {"answer", "answers", "ingredients"}:
            return True
    return False


def unmark_outside(marks: Marks, frame: Box) -> None:
    """Unmark what is outside the frame, except the title and the text between it and the frame."""
    start = frame.start
    if marks.title is not None and marks.title < frame.start:
        start = marks.title
        for number in range(start + 1, frame.start):
            if clickable(marks.blocks[number]) > len(marks.blocks[number].plain) / 2:
                marks.main[number] = False
    elif marks.title is not None and marks.has_title(frame):
        text = marks.tally(prose)
        above = text.between(start, marks.title)
        if not above or (frame.tag in ("html", "body") and above < text.total * 0.15):
            start = marks.title
    marks.unmark(0, start)
    marks.unmark(frame.end, len(marks.blocks))


def mark_ingredients(marks: Marks) -> None:
    """Mark a recipe's ingredients, which often stand in a side box, or in a form of check boxes."""
    for number, block in enumerate(marks.blocks):
        if block.level and marks.visible[number] and INGREDIENTS.fullmatch(block.plain):
            end = furniture.end_of_part(marks, number)
            items = [n for n in range(number, end) if marks.blocks[n].is_item]
            is_menu = marks.clickable.between(number, end) > marks.length.between(number, end) * 0.5
            for each in [number, *items] if items and not is_menu else ():
                marks.mark(each, each + 1)


def mark_footnotes(marks: Marks) -> None:
    """Mark the blocks that the main content's footnote marks lead to, wherever they stand."""
    cited = {name for block, is_main in zip(marks.blocks, marks.main, strict=True) if is_main for name in block.notes}
    for number, block in enumerate(marks.blocks) if cited else ():
        if not cited.isdisjoint(block.content.anchors):
            marks.mark(number, number + 1)
