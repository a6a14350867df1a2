"""An HTML page as Markdown, with its title and date, or the reason why it has nothing to read."""

import re
from datetime import date
from itertools import groupby
from urllib.parse import urldefrag, urljoin

import lxml.etree
import lxml.html

from websearch_mcp.errors import Unreadable
from websearch_mcp.pages.formats.html.blocks import ANCHOR, CODE, Block, Element, read_blocks
from websearch_mcp.pages.formats.html.content import choose_main
from websearch_mcp.pages.formats.plain import decode
from websearch_mcp.pages.page import Download, Page, Redirect, site
from websearch_mcp.passages.split import Section
from websearch_mcp.text import inert, iso_day, link, one_line

SPARSE = 600  # A page that shows fewer characters than this may be only a stand-in for the real one.
MAX_LINK = 200
LINK_SHARE, FREE_LINK_CHARACTERS = 0.15, 400
REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
CHALLENGE_TITLE = re.compile(
    r"just a moment|attention required|access denied|security check|are you a (ro)?bot|(bot|human) verification"
    r"|robot check|captcha|pardon our interruption|making sure you.re not a bot|ddos-guard|client challenge",
    re.IGNORECASE,
)
CHALLENGE_TEXT = re.compile(
    r"(verify|verifying|confirm|prove)( that)? you( a|.)re (a human|human|not a (ro)?bot)|checking your browser"
    r"|enable javascript and cookies to continue|unusual traffic from your|press (&|and) hold",
    re.IGNORECASE,
)
CHALLENGE_PARTS = (
    "boolean(//*[@id='challenge-form' or @id='challenge-error-text' or @id='px-captcha' or @id='anubis_challenge']"
    " | //*[contains(@src, 'captcha-delivery.com') or starts-with(@src, '/_Incapsula_Resource?SWUDNSAI')])"
)
NEEDS_SCRIPTS = re.compile(
    r"(enable|turn on|requires?|needs?|without) javascript|javascript (is |must be )?(required|disabled|enabled)"
    r"|^\W*(loading|please wait)\W*$",
    re.IGNORECASE,
)
DATE_NAMES = ("article:published_time", "datepublished", "date", "pubdate", "dc.date", "dcterms.date", "publish-date")


def read_metas(root: Element) -> dict[str, str]:
    return {
        name.lower(): meta.get("content")
        for meta in reversed(root.xpath("//meta[@content][not(ancestor::noscript)]"))
        if (name := meta.get("property") or meta.get("name") or meta.get("itemprop") or meta.get("http-equiv"))
    }


def find_title(root: Element, metas: dict[str, str], blocks: list[Block]) -> str:
    """A heading that the page's labels repeat is its title without the site's name."""
    labels = [one_line(metas.get("og:title", "")), one_line(root.xpath("string(//title[not(ancestor::svg)])"))]
    headings = [block.plain[2:] for block in blocks if block.place.element.tag == "h1"]
    repeated = [text for text in headings if any(text in label and len(text) > len(label) / 3 for label in labels)]
    return max(repeated, key=len, default="") or next(filter(None, [*labels, *headings]), "")


def find_date(root: Element, metas: dict[str, str]) -> date | None:
    """Only a date that the page states as its own. Guessing from its text invents them."""
    linked_data = " ".join(root.xpath("//script[@type='application/ld+json']/text()"))
    times = root.xpath("//time/@datetime")
    stated = [
        *map(metas.get, DATE_NAMES),
        *re.findall(r'"datePublished"\s*:\s*"([^"]*)', linked_data)[:1],
        *root.xpath("(//*[@itemprop='datePublished' or @pubdate]/@datetime)[1]"),
        *(times[:1] if len(times) <= 2 else root.xpath("(//article[.//h1]//time/@datetime)[1]")),
    ]
    return next((day for day in map(iso_day, stated) if day and day.year > 1980), None)


def check_real(url: str, root: Element, title: str, text: str) -> None:
    """Raise if a page with little text is only standing in the way of the real one."""
    if CHALLENGE_TITLE.match(title) or CHALLENGE_TEXT.search(text) or root.xpath(CHALLENGE_PARTS):
        raise Unreadable(site(url), "sent a bot challenge instead of the page", "try another source")
    notices = len(text) < 250 and NEEDS_SCRIPTS.search(text)
    if root.find(".//script") is not None and (notices or not text):
        raise Unreadable(site(url), "needs JavaScript to show this page", "try another source")
    if not text:
        raise Unreadable(site(url), "sent a page with no text", "try another source")


class Writer:
    """Writes blocks out, with each address once, and only as many addresses as the text around them can carry."""

    def __init__(self, url: str, base: str) -> None:
        self._url, self._base = url, base
        self._seen = {url}
        self._allowance: float = FREE_LINK_CHARACTERS

    def section(self, blocks: list[Block], main: bool) -> Section:
        parts = []
        for previous, block in zip([None, *blocks], blocks, strict=False):
            parts.append("\n" if previous and previous.kind == block.kind == "item" else "\n\n")
            parts.append(block.marked if block.kind == "code" else self._write(block, main))
        return Section("".join(parts[1:]), main)

    def _write(self, block: Block, main: bool) -> str:
        if not main:
            return inert(block.plain)
        # Where a block is nothing but a link, as in a list of stories, the address is the point.
        self._allowance += len(block.plain) * (1 if block.linked > max(len(block.plain) * 0.7, 20) else LINK_SHARE)
        pieces = ANCHOR.split(inert(block.marked).replace(CODE, "`"))
        for index in range(1, len(pieces), 3):
            pieces[index : index + 2] = self._link(pieces[index], pieces[index + 1]), ""
            # An exclamation mark before a link would make it an image.
            pieces[index - 1] += " " * (pieces[index - 1].endswith("!") and pieces[index].startswith("["))
        # The same goes for a bracket and a parenthesis that only a dropped link stood between.
        return "".join(
            "\\" + piece if piece.startswith("(") and before.endswith("]") else piece
            for before, piece in zip(["", *filter(None, pieces)], filter(None, pieces), strict=False)
        )

    def _link(self, label: str, href: str) -> str:
        try:
            target = urldefrag(urljoin(urljoin(self._url, self._base), href)).url
        except ValueError:
            return label
        useful = target.startswith(("http://", "https://")) and target not in self._seen and len(label) > 1
        if not useful or len(target) > min(MAX_LINK, self._allowance):
            return label
        self._seen.add(target)
        self._allowance -= len(target)
        return link(label.replace("`", ""), target)


def read_html(url: str, source: str) -> Page | Redirect:
    # The parser would drop whatever follows these tags, which browsers show. The prefix gives an empty page a root.
    source = re.sub(r"</(?:body|html)\s*>", "", source, flags=re.IGNORECASE)
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The usual look-up runs Python for every element, only to give forms classes of their own.
    parser.set_element_class_lookup(lxml.etree.ElementDefaultClassLookup(element=lxml.html.HtmlElement))
    root: Element = lxml.html.document_fromstring(b"<html>" + source.encode(errors="replace"), parser)
    metas, blocks = read_metas(root), read_blocks(root)
    title = find_title(root, metas, blocks)
    shown = " ".join(block.plain for block in blocks if not block.place.hidden)
    # A slow refresh on a page with content of its own only reloads it, or logs the visitor out.
    refresh = REFRESH.match(metas.get("refresh", ""))
    if refresh and (int(refresh[1]) <= 1 or (len(shown) < SPARSE and int(refresh[1]) <= 30)):
        return Redirect(url, refresh[2].strip())

    chosen = choose_main(root, blocks)
    kept = [(block, block in chosen) for block in blocks if block in chosen or not block.place.hidden]
    if len(text := " ".join(block.plain for block, _ in kept)) < SPARSE:
        check_real(url, root, title, text)
    # The reply opens with the title, so it need not come twice.
    if len(chosen) > 1:
        kept = [(block, main) for block, main in kept if not (main and block.plain == f"# {title}")]
    writer = Writer(url, root.xpath("string(//base/@href)").strip())
    runs = groupby(kept, key=lambda pair: pair[1])
    sections = [writer.section([block for block, _ in run], main) for main, run in runs]
    return Page(url, title, find_date(root, metas), sections)


def read(download: Download) -> Page | Redirect:
    return read_html(download.url, decode(download))
