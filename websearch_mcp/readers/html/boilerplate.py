"""Finds the parts of a page that surround its content: menus, banners, comments, teasers and buttons."""

import re
from collections import Counter
from functools import lru_cache
from itertools import compress

from websearch_mcp.document.blocks import Paragraph
from websearch_mcp.document.prices import PRICE
from websearch_mcp.readers.html.layout import Box, Layout, PageType, TextBlock, clickable, prose

TAGS = {"nav", "footer", "aside", "dialog", "search"}
ROLES = {"navigation", "contentinfo", "complementary", "dialog", "alertdialog", "banner", "menu", "menubar", "search"}
CONSENT_NAMES = frozenset("cookie cookies consent gdpr onetrust".split())
COMMENT_NAMES = frozenset("comment comments commentlist disqus respond reviews".split())
SHOP_NAMES = frozenset(
    """review swatch swatches selector picker quantity wishlist usp afterpay klarna paypal payment shipping
    delivery""".split()
)
OVERLAY_NAMES = frozenset("modal popup popover drawer overlay".split())
BANNER_NAMES = (
    CONSENT_NAMES
    | OVERLAY_NAMES
    | frozenset("ad ads advert advertisement sponsored promo newsletter subscribe signup related bio".split())
)
NOTE_NAMES = frozenset("note warning tip caution admonition callout footnote footnotes endnotes sidenote".split())
NAMES = BANNER_NAMES | frozenset(
    """nav navbar navigation menu megamenu submenu breadcrumb breadcrumbs pagination pager toc footer sidebar minicart
    login similar recommended recommendations upsell trending share sharing social filter filters facet facets tags
    toolbar announcement dropdown tooltip sort rail crumbs subnav fixed""".split()
)
# Such classes as has-sidebar, tag-cookies, md:backdrop-filter and comments-open say nothing of what the element is.
IDLE_CLASS = re.compile(
    r"(has|with|no|is|tag|category|backdrop)[-_]|.*([:\[]|[-_](open|closed|enabled|disabled|allowed|on|off)$)"
)
NAME_WORD = re.compile("[A-Z]*[a-z]+|[A-Z]+")
TOPIC_NAMES = frozenset("related similar recommended recommendations popular trending".split())
TOPIC_HEADING = re.compile(rf"\W*({'|'.join(sorted(TOPIC_NAMES))})\b", re.IGNORECASE)
ASIDE_HEADING = re.compile(
    r"\W*((related|similar|recommended|popular|trending)\b.{0,25}|(latest|recent|more|other|top) (posts|stories|news"
    r"|articles|topics|products)\b.*|more from\b.*|you (may|might) (also )?(like|be interested|enjoy).*"
    r"|read (more|next|also)|(customers|people) (also|who).*|recently viewed.*|most (read|popular|viewed)"
    r"|share( this.*)?|up next|frequently bought.*|about the author|leave a (reply|comment).*)\W*",
    re.IGNORECASE,
)
SHOP_HEADING = re.compile(
    r"\W*((customer |user |ratings (&|and) )?reviews\b.{0,40}|((free )?(shipping|delivery|returns?)\W*(and )?){1,3}"
    r"(policy|info\w*)?|size (guide|chart)|notify me.*)",
    re.IGNORECASE,
)
STOCK = re.compile(
    r"\W*(sold out|(currently )?unavailable|discontinued|(only )?(\d+ )?(left )?(out of|in|low) stock)\W*",
    re.IGNORECASE,
)
ACTION = re.compile(
    r"\W*(add to \w+( list)?|buy (it )?now|quick ?(view|shop|add)|(read|learn|see|show|view|load) (more|all|less)"
    r"|compare|shop( \w+)?|share|tweet|pin it|e-?mail|print|save|like|reply|quote|report|follow|subscribe"
    r"|(sign|log) ?(in|up)|back to top|skip to .*|click to expand|edit( source)?|close|next|prev(ious)?|get started"
    r"|copy( link)?|facebook|twitter|linkedin)\W*",
    re.IGNORECASE,
)
DOWNLOAD = re.compile(
    r"\.(pdf|zip|gz|xz|docx?|xlsx?|pptx?|csv|epub|exe|dmg|msi|deb|rpm|whl|iso)(\?|#|$)", re.IGNORECASE
)
FILE_LABEL = re.compile(r"\b(PDF|ZIP|DOCX?|XLSX?|PPTX?|CSV|EPUB)\b")
SCREEN_READERS = {"sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text"}
PLACEHOLDERS = ("Loading...", "Loading…", "Advertisement", "ADVERTISEMENT")
MOST_OF_THE_TEXT = 0.6
LONGEST_CARD = 700


@lru_cache(4096)
def label_words(label: str) -> frozenset[str]:
    return frozenset[str]().union(*map(name_words, label.split()))


@lru_cache(8192)
def name_words(name: str) -> list[str]:
    return [] if IDLE_CLASS.match(name) else [word.lower() for word in NAME_WORD.findall(name)]


def is_subsection(box: Box) -> bool:
    """Whether a box stands beside and within others of its kind, as the sections of a manual do."""
    around = box.parent
    siblings = around.children if around and around.selector == box.selector else []
    return sum(each.selector == box.selector for each in siblings) > 1


def names(box: Box) -> frozenset[str]:
    """Return the words of a box's class and id, and of its tag if that is the page's own."""
    if box.names is not None:
        return box.names
    classes, name = box.attributes.get("class") or "", box.attributes.get("id") or ""
    # Manuals make ids from headings, and a section about cookies is no cookie notice.
    if box.tag in ("h1", "h2", "h3", "h4", "h5", "h6", "section", "dt") or "section" in classes.split():
        name = name if name in COMMENT_NAMES and not is_subsection(box) else ""
    box.names = label_words(f"{classes} {name} {box.tag if '-' in box.tag else ''}"[:500])
    return box.names


def is_landmark(box: Box) -> bool:
    """Whether a box's tag or role says that it is not the content."""
    if box.tag == "header":
        return not any(around.tag in ("article", "main", "section", "li") for around in box.ancestors())
    return box.tag in TAGS or box.attributes.get("role") in ROLES or box.attributes.get("aria-modal") == "true"


def holds_only_data(page: Layout, box: Box) -> bool:
    """Whether a box is code or a table with at most a label and a button. Such a box is styled under any name."""
    blocks = page.within(box) if box.end - box.start <= 3 else []
    return (
        any(block.is_data and len(block.text) > page.length(box) / 2 for block in blocks) and page.link_share(box) < 0.8
    )


def find_candidates(page: Layout, kind: PageType) -> list[Box]:
    """List the boxes whose tag, role or name says that they are not content, unless they hold most of the text."""
    unlikely = NAMES | {"thread": {"signature"}, "product": COMMENT_NAMES | SHOP_NAMES}.get(kind, COMMENT_NAMES)
    opening = page.title or 0

    def is_candidate(box: Box) -> bool:
        called = names(box) & unlikely
        if not (called or is_landmark(box)) or box.tag in ("body", "main") or page.has_title(box):
            return False
        if not is_landmark(box) and holds_only_data(page, box):
            return False
        if not is_landmark(box) and called <= TOPIC_NAMES and is_topic_section(page, box):
            return False
        if called & CONSENT_NAMES and box.controls:
            return True
        # Consent notices are long, and so are the comments or the footer that follow a short text.
        follows_text = page.prose.between(min(opening, box.start), box.start) > 300
        may_be_long = called & CONSENT_NAMES or (follows_text and (called & COMMENT_NAMES or box.tag == "footer"))
        return page.prose(box) <= page.prose.total * (0.97 if may_be_long else MOST_OF_THE_TEXT)

    candidates = page.outermost(is_candidate)
    # Many boxes of one name that together hold most of the text, such as the reviews of a list of reviews, are content.
    by_name: Counter[str] = Counter()
    for box in candidates:
        by_name.update(dict.fromkeys(names(box) & unlikely, page.prose(box)))
    rest = page.prose.total - sum(map(page.prose, candidates))
    dominant = {name for name, amount in by_name.items() if amount > 3 * rest and name not in CONSENT_NAMES}
    if len([box for box in candidates if names(box) & dominant and page.prose(box)]) > 2:
        unlikely -= dominant
        return page.outermost(is_candidate)
    return candidates


def reads_like_content(page: Layout, box: Box, under_heading: bool) -> bool:
    """Whether nothing but its name or tag speaks against a box."""
    called = names(box)
    first = page.blocks[box.start]
    if "social" in called and isinstance(first.content, Paragraph) and first.content.is_quoted:  # A quoted post.
        return True
    # Most names are also everyday words, which say nothing against a few sentences.
    is_plain = box.end - box.start <= 3 and not (
        box.controls or is_landmark(box) or called & (BANNER_NAMES | SHOP_NAMES)
    )
    is_sentence = first.text.endswith(".") and first.text.count(" ") > 2 and not first.links
    if is_plain and (page.prose(box) or is_sentence) and page.link_share(box) < 0.4:
        return True
    if page.link_share(box) > 0.2 or called & (COMMENT_NAMES | SHOP_NAMES | {"tooltip"}):
        return False
    # What opens over the page when its heading is clicked has a button to close it.
    is_overlay = called & (OVERLAY_NAMES | {"fixed"}) or "dialog" in f"{box.tag} {box.attributes.get('role')}"
    if (is_overlay and not under_heading) or box.controls > page.prose(box) // 400 + under_heading:
        return False
    # A banner tends to say what it is: "Advertisement", "We use cookies", "Get our newsletter".
    text = " ".join(block.text for block in page.within(box)).lower()
    return page.length(box) > 400 or not any(name[:6] in text for name in called & NAMES if len(name) > 4)


def is_note(box: Box) -> bool:
    return bool(names(box) & NOTE_NAMES) or "note" in (box.attributes.get("role") or "")


def offers_files(page: Layout, box: Box) -> bool:
    """Whether most of a box's links lead to files, by their addresses or their labels."""
    links = [link for block in page.within(box) for link in block.links]
    files = sum(bool(DOWNLOAD.search(href) or FILE_LABEL.search(label)) for label, href in links)
    return files * 2 > len(links)


def is_for_screen_readers(box: Box) -> bool:
    return not SCREEN_READERS.isdisjoint((box.attributes.get("class") or "").split())


def is_caption(page: Layout, box: Box) -> bool:
    """Whether a box is the caption or credit of a picture. That of a table or of code is content."""
    if box.tag != "figcaption":
        figures = (each for each in box.ancestors() if each is box.parent or page.prose(each) < page.prose.total / 2)
        if not (names(box) & {"caption", "credit"} and any(figure.has_picture for figure in figures)):
            return False
    around = box.parent or box
    beside = page.blocks[max(around.start, box.start - 1) : min(around.end, box.end + 1)]
    return page.length(box) < 400 and not any(block.is_data for block in beside)


def find_cards(page: Layout) -> list[Box]:
    """List the boxes that stand beside others like them, each with a link to another page and little else."""

    def is_card(box: Box) -> bool:
        if not 1 < box.end - box.start < 40 or page.length(box) > LONGEST_CARD or page.has_title(box):
            return False
        linked = (block for block in page.within(box) if block.linked > len(block.text) * 0.8)
        return any((block.level or block.linked > 15) and block.links[0][1][0] != "#" for block in linked)

    groups = [(list(filter(is_card, alike)), alike) for alike in page.repeats]
    return [card for cards, alike in groups if len(cards) > max(1, len(alike) / 2) for card in cards]


def end_of_part(page: Layout, heading: int) -> int:
    """Return where the part that a heading or a label opens ends."""
    block = page.blocks[heading]
    box = block.box
    while box.parent and box.end - heading < (2 if block.level else 3):
        box = box.parent
    ends = (n for n in range(heading + 1, box.end) if 0 < page.blocks[n].level <= block.level)
    return next(ends, box.end)


def is_teaser(block: TextBlock) -> bool:
    """Whether a block is mostly a link or a button, or opens with the linked title of another page."""
    title = block.links[0][0] if block.links and not block.is_data else ""
    return clickable(block) > len(block.text) / 2 or (title.count(" ") > 2 and block.text.startswith(title))


def start_of_teasers(page: Layout, heading: int, end: int) -> int:
    """Return where the links to other pages start in a heading's part. "Related conditions" may head plain text."""
    if not TOPIC_HEADING.match(page.blocks[heading].text):
        return heading
    first = next((n for n in range(heading + 1, end) if is_teaser(page.blocks[n])), end)
    if first == end:
        return end
    # Text before the teasers stands beside their heading. A teaser's own text stands in its card.
    around = page.blocks[heading].box.parent
    has_text = any(prose(block) and block.box.parent is around for block in page.blocks[heading + 1 : first])
    return first if has_text else heading


def is_topic_section(page: Layout, box: Box) -> bool:
    """Whether a box is named after its heading, such as "Related conditions", and is text with no teaser."""
    heading = page.blocks[box.start]
    if not heading.level or not TOPIC_HEADING.match(heading.text) or box.controls or not page.prose(box):
        return False
    return start_of_teasers(page, box.start, box.end) == box.end


def unmark_by_heading(page: Layout, is_product: bool) -> None:
    """Unmark the parts whose heading announces links to other pages, or a shop's reviews and terms."""
    text = page.sums(prose)
    for number, block in enumerate(page.blocks):
        if not page.main[number] or len(block.text) > 60 or number == page.title:
            continue
        if is_product and not block.links and not block.is_item and SHOP_HEADING.fullmatch(block.text):
            end = end_of_part(page, number)
            if (block.level or end - number < 15) and not number < (page.title or 0) < end:
                page.unmark(number, end)
        elif ASIDE_HEADING.fullmatch(block.text) and not block.is_control and not block.links:
            end = end_of_part(page, number)
            has_links = page.clickable.between(number, end) > 0.15 * page.length.between(number, end)
            if has_links and text.between(number, end) < text.total * 0.3:
                page.unmark(start_of_teasers(page, number, end), end)


def states_offer(block: TextBlock) -> bool:
    """Whether a block gives a price, or says whether something is in stock."""
    return bool(PRICE.search(block.text) or STOCK.fullmatch(block.text))


def unmark_forms(page: Layout) -> None:
    """Unmark the labels and options of forms, unless a form holds the page. Tables and the offer stay."""
    for box in page.outermost(lambda box: box.tag in ("form", "fieldset") and not page.has_title(box)):
        if box.controls and page.prose(box) < page.prose.total * 0.3:
            for number in range(box.start, box.end):
                block = page.blocks[number]
                page.main[number] &= block.is_data or states_offer(block)


def is_mobile_copy(page: Layout, box: Box) -> bool:
    """Whether a box is named for small screens, and the page has the same text for large ones."""
    if "mobile" not in names(box) or not page.prose(box):
        return False
    main = compress(enumerate(page.blocks), page.main)
    elsewhere = {block.text for n, block in main if not box.start <= n < box.end}
    return all(block.text in elsewhere for block in page.within(box) if prose(block))


def is_link_list(page: Layout, box: Box) -> bool:
    """Whether a box is only links, and neither a list of other pages nor an offer of files."""
    if page.link_share(box) < 0.8 or page.has_title(box) or box.tag in ("p", "li", "table", "dl", "dt", "dd"):
        return False
    blocks = page.within(box)
    hrefs = [href for block in blocks for _, href in block.links]
    if len(hrefs) < 2 or offers_files(page, box):
        return False
    is_contents = all(href.startswith("#") for href in hrefs)
    return is_contents or not (box.tag in ("ul", "ol") or blocks[0].level)


def is_action(block: TextBlock) -> bool:
    """Whether a block is only a placeholder, or a button or link that does something."""
    is_clickable = not block.level and clickable(block) >= len(block.text)
    return block.text in PLACEHOLDERS or (is_clickable and bool(ACTION.fullmatch(block.text)))
