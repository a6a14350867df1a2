"""Marks which of a page's blocks are its main content. Nothing is removed, and repetition counts for nothing."""

import re
from itertools import compress

from websearch_mcp.document.prices import PRICE
from websearch_mcp.readers.html import boilerplate
from websearch_mcp.readers.html.boilerplate import names
from websearch_mcp.readers.html.layout import (
    POST_TAGS,
    Box,
    Layout,
    PageType,
    PrefixSums,
    clickable,
    length,
    prose,
)
from websearch_mcp.readers.html.notices import mark_notices
from websearch_mcp.readers.html.threads import keep_posts

BUY = re.compile(r"\W*add to (cart|bag|basket).{0,20}", re.IGNORECASE)
INGREDIENTS = re.compile(r"(ingr[eé]dient(s|es|i)|zutaten)\W*", re.IGNORECASE)
LONG_TEXT = 1000
OPEN_ENTRIES, MOST_LEVELS_PER_ENTRY = 4, 5
POST_NAMES = frozenset("post message comment answer reply".split())
SIBLING_NAMES = frozenset("answer answers ingredients".split())
TEXT_TAGS = {"p", "ul", "ol", "dl", "pre", "table", "tbody", "tr", "blockquote"}


def mark_main(page: Layout, kind: PageType) -> None:
    if kind == "other":
        kind = guess_type(page)
    candidates = boilerplate.find_candidates(page, kind)
    for box in candidates:
        page.unmark(box.start, box.end)
    before = list(page.main)
    if not (kind == "thread" and keep_posts(page)):
        keep_container(page, candidates, kind)
    if kind == "thread":  # A reply in an element of its own stays, however short it is.
        for box in page.outermost(lambda box: box.tag.endswith(POST_TAGS) and not any(page.main[box.start : box.end])):
            page.main[box.start : box.end] = before[box.start : box.end]
    boilerplate.unmark_forms(page)
    page.unmark_where(lambda box: boilerplate.is_mobile_copy(page, box))
    page.unmark_where(lambda box: boilerplate.is_caption(page, box) or boilerplate.is_for_screen_readers(box))
    for number, block in compress(enumerate(page.blocks), page.main):
        is_offer = block.is_control and kind == "product" and boilerplate.states_offer(block)
        if boilerplate.is_action(block) or (block.is_control and not is_offer and not labels_next(page, number)):
            page.main[number] = False
    mark_footnotes(page)
    mark_ingredients(page)
    if kind != "thread":  # There, an update belongs to one post.
        mark_notices(page)
    unmark_empty_headings(page)


def guess_type(page: Layout) -> PageType:
    """Tell the kind of a page that does not state it."""
    buttons = [block for block in page.blocks if not block.hidden and BUY.fullmatch(block.text)]
    if 0 < len(buttons) < 3 and page.title is not None:
        return "product"
    if sum(box.tag.endswith(POST_TAGS) for box in page.boxes) > 1:
        return "thread"
    comments = page.outermost(lambda box: bool(names(box) & {"comment", "comments"}) and box.tag != "body")
    posts = [box for box in page.boxes if box.selector.endswith((".post", ".message", ".reply"))]
    # The posts on the front page of a blog have headings.
    posts = [box for box in posts if not any(block.level for block in page.within(box))]
    said = max(sum(map(page.prose, comments)), sum(map(page.prose, posts)) if len(posts) > 2 else 0)
    return "thread" if said > page.prose.total * 0.4 else "other"


def labels_next(page: Layout, number: int) -> bool:
    """Whether a button is the label of the text after it, as in a list of questions."""
    block, following = page.blocks[number], page.blocks[number + 1 : number + 2]
    if block.level or block.text.endswith("?"):
        return True
    return bool(following) and page.main[number + 1] and len(block.text) < 120 and following[0].unlinked > 30


def keep_container(page: Layout, candidates: list[Box], kind: PageType) -> None:
    """Leave only the box that holds the content marked, with the title and without lists of other pages."""
    cards = boilerplate.find_cards(page)
    if kind == "product" and is_catalogue(page, cards):
        kind = "other"
    with_cards = list(page.main)
    for card in cards:
        page.unmark(card.start, card.end)
    text, everything = page.sums(prose), page.sums(length)
    first_card = next(
        (card.start for card in cards if with_cards[card.start] and card.start > (page.title or 0)), len(with_cards)
    )
    # A listing has its cards first, and perhaps a long text below them.
    is_article = text.between(0, first_card) > LONG_TEXT and text.total > everything.total * 0.4
    if kind != "product":
        page.main = with_cards
    container = find_container(page, text if is_article else page.sums(length), 0.8 if is_article else 0.9)

    words = page.sums(lambda block: 0 if block.level else block.unlinked)
    for box in candidates:
        is_amid = words.between(container.start, box.start) > 0 and words.between(box.end, container.end) > 0
        is_inside = container.start <= box.start < container.end
        under_heading = box.start > 0 and page.main[box.start - 1] and page.blocks[box.start - 1].level > 0
        is_content = (is_amid or under_heading) and boilerplate.reads_like_content(page, box, under_heading)
        if is_inside and (is_content or boilerplate.is_note(box) or boilerplate.offers_files(page, box)):
            page.mark(box.start, box.end)
    unmark_outside(page, container)
    boilerplate.unmark_by_heading(page, is_product=kind == "product")
    if is_article or kind == "product":
        page.unmark_where(lambda box: boilerplate.is_link_list(page, box))


def is_catalogue(page: Layout, cards: list[Box]) -> bool:
    """Whether a page that describes a product is a list of them: its first price stands in a card."""
    below_title = range(page.title or 0, len(page.blocks))
    first = next((n for n in below_title if page.main[n] and PRICE.search(page.blocks[n].text)), -1)
    return len(cards) > 5 and any(card.start <= first < card.end for card in cards)


def unmark_empty_headings(page: Layout) -> None:
    """Unmark each heading that had text under it, none of which is main content."""
    had_text = has_main = False
    below = 0  # The level of the next heading that stays.
    for number in reversed(range(len(page.blocks))):
        block = page.blocks[number]
        if not block.level:
            had_text |= page.visible[number]
            has_main |= page.main[number]
        elif page.main[number]:
            if had_text and not (has_main or block.links or below > block.level or number == page.title):
                page.main[number] = False
            else:
                below = block.level
            had_text = has_main = False


def find_container(page: Layout, measure: PrefixSums, share: float) -> Box:
    """Go down the tree while one child has this share of its parent's text, or leads to the declared content."""
    container, declared = page.boxes[0], find_declared(page, measure)
    while container.children:
        best = declared.get(container) or max(container.children, key=measure)
        is_enough = container in declared or measure(best) >= max(measure(container) * share, measure.total * 0.5, 1)
        if not is_enough or not best.children or has_content_siblings(page, container, best):
            break
        if is_left_open(container, measure):
            break
        container = best
    return container


def is_left_open(box: Box, measure: PrefixSums) -> bool:
    """Whether a box is the first of several entries that were never closed, so that each holds all the later ones."""
    entry, inner, entries = box, box, 1
    for _ in range(OPEN_ENTRIES * MOST_LEVELS_PER_ENTRY):
        if not inner.children:
            break
        inner = inner.children[-1]
        if inner.selector == box.selector and measure.between(entry.start, inner.start):
            entry, entries = inner, entries + 1
    return entries >= OPEN_ENTRIES


def find_declared(page: Layout, measure: PrefixSums) -> dict[Box, Box]:
    """Map each box to its child on the way to the <main> or <article> with the title and a fair part of the text."""
    path: dict[Box, Box] = {}
    box = page.boxes[0] if page.title is None else page.blocks[page.title].box
    while box.parent:
        is_article = box.tag == "article" and measure(box) > max(LONG_TEXT, measure.total * 0.25)
        is_main = "main" in (box.tag, box.attributes.get("role")) and measure(box) > measure.total * 0.4
        if path or is_article or is_main:
            path[box.parent] = box
        box = box.parent
    return path


def has_content_siblings(page: Layout, parent: Box, child: Box) -> bool:
    """Whether a child's siblings are content too: further paragraphs, tables, sections or posts."""
    text_tags = () if parent.tag in ("table", "tbody") else TEXT_TAGS  # A table's rows may lay out the page.
    if child.tag in text_tags:
        return True

    def is_text(box: Box) -> bool:
        data = sum(len(block.text) for block in page.within(box) if block.is_data)
        return parent.tag != "body" and (data > LONG_TEXT or (box.tag in text_tags and page.length(box) > 20))

    is_post = child.tag in ("article", "section") or names(child) & POST_NAMES
    others = [box for box in parent.children if box is not child and any(page.main[box.start : box.end])]
    return any(
        (is_post and box.selector == child.selector) or is_text(box) or names(box) & SIBLING_NAMES
        for box in others
        if page.link_share(box) <= 0.5
    )


def unmark_outside(page: Layout, container: Box) -> None:
    """Unmark what is outside the container, except the title and the text between it and the container."""
    start = container.start
    if page.title is not None and page.title < container.start:
        start = page.title
        for number in range(start + 1, container.start):
            if clickable(page.blocks[number]) > len(page.blocks[number].text) / 2:
                page.main[number] = False
    elif page.title is not None and page.has_title(container) and not page.sums(prose).between(start, page.title):
        start = page.title
    page.unmark(0, start)
    page.unmark(container.end, len(page.blocks))


def mark_ingredients(page: Layout) -> None:
    """Mark a recipe's ingredients, which often stand in a side box, or in a form of check boxes."""
    for number, block in enumerate(page.blocks):
        if block.level and page.visible[number] and INGREDIENTS.fullmatch(block.text):
            end = boilerplate.end_of_part(page, number)
            items = [n for n in range(number, end) if page.blocks[n].is_item]
            is_menu = page.clickable.between(number, end) > page.length.between(number, end) * 0.5
            for each in [number, *items] if items and not is_menu else ():
                page.mark(each, each + 1)


def mark_footnotes(page: Layout) -> None:
    """Mark the blocks that the main content's footnote marks lead to, wherever they stand."""
    cited = {name for block in compress(page.blocks, page.main) for name in block.notes}
    for number, block in enumerate(page.blocks) if cited else ():
        if not cited.isdisjoint(block.content.anchors):
            page.mark(number, number + 1)
