"""Which of a page's blocks are its main content.

trafilatura is good at articles, but loses posts, cards and specifications, and its Markdown loses table cells. So it
only votes on our blocks, and the page's own structure has the last word.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache

import trafilatura

from websearch_mcp.pages.formats.html.blocks import HEADINGS, Block, Element

LABEL, PROSE = 30, 80  # Blocks shorter than the first are labels, and those longer than the second are running text.
THIN_ARTICLE, LONG_ARTICLE = 600, 2000
# trafilatura's time grows faster than the page, and a page this large is mostly content anyway.
MOST_ELEMENTS, MOST_BLOCKS = 12_000, 2_500

CHROME_TAGS = {"nav", "footer", "aside", "dialog", "fieldset"}
CHROME_ROLES = {"navigation", "contentinfo", "complementary", "dialog", "alertdialog", "banner", "menu", "search"}
CONSENT_NAMES = {"cookie", "cookies", "consent", "gdpr"}
CHROME_NAMES = CONSENT_NAMES | set(
    "nav navbar navigation menu megamenu breadcrumb breadcrumbs pagination toc footer sidebar modal popup drawer "
    "minicart newsletter subscribe login signup related similar recommended recommendations upsell trending sponsored "
    "advertisement share sharing filter filters facet facets signature overlay reviews".split()
)
NOTE_NAMES = {"note", "warning", "tip", "caution", "admonition", "callout", "footnote"}
POST_NAMES = {"post", "message", "comment", "answer", "reply"}
ANSWER_NAMES = {"answer", "answers"}
# Such classes as has-sidebar, tag-cookies and md:backdrop-filter say nothing of what the element is.
IDLE_CLASS = re.compile(r"(?<!\S)(?:(?:has|with|no|is|tag|category|backdrop)[-_]|[^\s:\[]*[:\[])\S*")


def squash(text: str) -> str:
    return re.sub(r"^\W*\d+\. |[\W_]+", "", text).lower()


@lru_cache(4096)
def label_words(label: str) -> frozenset[str]:
    return frozenset(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", IDLE_CLASS.sub("", label)).lower()))


def names(element: Element) -> frozenset[str]:
    """The words of its class and id. Manuals make ids from headings, and a section on cookies is no cookie notice."""
    from_heading = element.tag in (*HEADINGS, "section", "dt") or "section" in element.get("class", "").split()
    return label_words(f"{element.get('class', '')} {'' if from_heading else element.get('id', '')}"[:500])


def prose(block: Block) -> int:
    return block.unlinked if len(block.plain) > PROSE else 0


def totals(
    blocks: Iterable[Block], measure: Callable[[Block], int] = lambda block: len(block.plain)
) -> Counter[Element]:
    """For each element, the sum over the blocks inside it."""
    sums: Counter[Element] = Counter()
    for block in blocks:
        amount = measure(block)
        for element in block.path:
            sums[element] += amount
    return sums


def shown(blocks: list[Block]) -> list[Block]:
    """Hidden text counts only on a page that shows next to nothing else, where scripts would reveal it."""
    visible = [block for block in blocks if not block.place.hidden]
    hidden = [block for block in blocks if block.place.hidden and "javascript" not in block.plain[:200].lower()]
    seen, unseen = sum(map(prose, visible)), sum(map(prose, hidden))
    bare = sum(block.unlinked for block in visible if block.kind != "heading") < LABEL
    revealed = set(hidden) if bare or (seen < 300 and unseen > 5 * seen + 200) else set()
    return [block for block in blocks if not block.place.hidden or block in revealed]


def without_chrome(root: Element, blocks: list[Block]) -> list[Block]:
    text = totals(blocks, prose)
    around_title = next((block.path for block in blocks if block.path[0].tag == "h1"), ())

    def is_chrome(element: Element) -> bool:
        called = frozenset() if element in around_title else names(element)
        # Whatever it is called, a part that holds most of the text is the content; but consent notices are long.
        most = text[root] * (0.95 if called & CONSENT_NAMES else 0.6)
        if element.tag in ("html", "body", "main") or text[element] > most or called & NOTE_NAMES:
            return False
        if element.tag == "header" and element not in around_title:
            return not element.xpath("ancestor::article | ancestor::main | ancestor::section")
        if element.tag == "button":  # One that opens an answer holds the question.
            return "?" not in element.text_content()
        return element.tag in CHROME_TAGS or element.get("role") in CHROME_ROLES or bool(called & CHROME_NAMES)

    chrome = set(filter(is_chrome, text))
    return [block for block in blocks if chrome.isdisjoint(block.path)] or blocks


class Vote:
    """What trafilatura takes for the article."""

    def __init__(self, root: Element, blocks: list[Block]) -> None:
        small = len(blocks) < MOST_BLOCKS and root.xpath("count(//*)") < MOST_ELEMENTS
        text = trafilatura.extract(root, favor_recall=True, include_comments=False) if small else None
        lines = [squash(line) for line in (text or "").split("\n")]
        self._lines, self._text = Counter(filter(None, lines)), "".join(lines)

    def times(self, block: Block) -> int:
        text = squash(block.plain)
        return self._lines[text] or (len(text) >= 25 and (text[:40] in self._text or text[-40:] in self._text))


def without_copies(blocks: list[Block], vote: Vote) -> list[Block]:
    """Pages say things again for another screen size, in a quotation, or under every post."""
    kept = []
    everywhere, so_far = Counter(block.plain for block in blocks), Counter[str]()
    follows_copy = False
    for block in blocks:
        so_far[block.plain] += 1
        is_copy, is_label = so_far[block.plain] > 1, len(block.plain) < LABEL
        # Two products may well cost the same, and two chapters may both have an "Example".
        meant = block.kind == "code" or (is_label and not follows_copy and re.search(r"\d|^#", block.plain))
        refrain = (is_label or everywhere[block.plain] > 2) and vote.times(block) >= so_far[block.plain]
        if not is_copy or meant or refrain:
            kept.append(block)
        follows_copy = is_copy
    return kept


def more_posts(blocks: list[Block], in_article: Counter[Element]) -> set[Element]:
    """The answers to a question, and the posts that stand beside a post of the article."""
    length, unlinked = totals(blocks), totals(blocks, lambda block: block.unlinked)

    def shape(element: Element) -> object:
        return element.getparent(), element.tag, element.tag == "article" or element.get("class", "").split(" ")[0]

    posts = [element for element in length if element.tag == "article" or names(element) & (POST_NAMES | ANSWER_NAMES)]
    shapes = {shape(post) for post in posts if in_article[post] > max(length[post] / 2, 100)}
    return {
        post
        for post in posts
        if (shape(post) in shapes and in_article[post] < length[post] / 2) or names(post) & ANSWER_NAMES
        if unlinked[post] > length[post] * 0.6
    }


def is_caption(block: Block) -> bool:
    return any(element.tag == "figcaption" or names(element) & {"caption", "credit"} for element in block.path[:2])


def choose_main(root: Element, everything: list[Block]) -> set[Block]:
    vote = Vote(root, everything)
    blocks = without_copies(without_chrome(root, shown(everything)), vote)
    article = [block for block in blocks if vote.times(block)]
    length, in_article = totals(blocks), totals(article)
    # Beside a long article, a wall of links is teasers. Beside a short one, it is what the page is for.
    others = sum(block.unlinked for block in blocks) if sum(map(prose, article)) > LONG_ARTICLE else length[root]
    if in_article[root] < max(THIN_ARTICLE, others / 3):
        # Not an article, then, but a listing, a product or a thread.
        mains = [
            part for part in length if "main" in (part.tag, part.get("role")) and length[part] > length[root] * 0.3
        ]
        frame = min(mains, key=length.__getitem__, default=root)
        rest = [block for block in blocks if frame in block.path]
    else:
        # Whatever stands in the midst of the article belongs to it.
        frames = [part for part in length if in_article[part] >= in_article[root] * 0.85]
        frame, posts = min(frames, key=length.__getitem__), more_posts(blocks, in_article)
        midst = blocks[blocks.index(article[0]) : blocks.index(article[-1])]
        rest = [block for block in midst if frame in block.path]
        rest += [
            block
            for block in blocks
            if frame in block.path and block.kind in ("code", "table") and block.unlinked > block.linked
        ]
        rest += [block for block in blocks if not posts.isdisjoint(block.path)]
    added = [block for block in set(rest).difference(article) if squash(block.plain) and not is_caption(block)]
    return {*article, *added} or set(blocks)
