"""Reads a PDF page by page, through pdfium: https://pypdfium2.readthedocs.io/"""

import re
from collections import Counter
from contextlib import closing
from datetime import date

import pypdfium2

from websearch_mcp.document.blocks import Paragraph, Section
from websearch_mcp.errors import Unreadable
from websearch_mcp.pages.formats.pdf.layout import read_layout
from websearch_mcp.pages.formats.pdf.runs import PageText, Run
from websearch_mcp.pages.formats.pdf.writer import Styles, write_page
from websearch_mcp.pages.page import Download, Page, dated, site
from websearch_mcp.text import counted, iso_day

MAX_TEXT = 3_000_000


def read_day(text: str) -> date | None:
    return iso_day(re.sub(r"^(?:D:)?(\d{4})(\d\d)(\d\d).*", r"\1-\2-\3", text))


def read_pages(document: pypdfium2.PdfDocument) -> tuple[list[list[Run]], int]:
    """Return the runs of each page up to the limit on text, and how many pages are only pictures."""
    pages: list[list[Run]] = []
    length = scanned = 0
    for page in document:
        with closing(page):
            pages.append(PageText(page).runs())
            scanned += not pages[-1] and any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
        length += sum(len(run.text) for run in pages[-1])
        if length > MAX_TEXT:
            break
    return pages, scanned


def outer_lines(runs: list[Run]) -> list[Run]:
    """List the runs of a page's first and last line, where a gap sets them apart from the rest."""
    found = []
    for outer in (min(runs, key=lambda run: run.top), max(runs, key=lambda run: run.bottom)) if runs else ():
        line = [run for run in runs if run.is_level_with(outer)]
        others = [run for run in runs if not run.is_level_with(outer)]
        if others and all(abs(run.top - outer.top) > outer.height * 2 for run in others):
            found += line
    return found


def split_margins(pages: list[list[Run]]) -> list[tuple[list[Run], list[Run]]]:
    """Split each page into its body and its running head and foot, which stand in the same place on most pages."""

    def key(run: Run, page: int) -> tuple[str, int]:
        return re.sub(
            r"\d+", lambda number: "#" if abs(int(number[0][:9]) - page) < 40 else number[0], run.text
        ), round(run.top / 3)

    margins = list(map(outer_lines, pages))
    counts = Counter(key(run, number) for number, runs in enumerate(margins) for run in runs)
    split = []
    for number, (runs, margin) in enumerate(zip(pages, margins, strict=True)):
        running = [run for run in margin if counts[key(run, number)] > max(len(pages) * 0.4, 3)]
        split.append(([run for run in runs if not any(run is other for other in running)], running))
    return split


def write_sections(pages: list[list[Run]]) -> list[Section]:
    styles = Styles([run for runs in pages for run in runs])
    sections, margins = [], []
    for number, (body, running) in enumerate(split_margins(pages), 1):
        if blocks := write_page(read_layout(body), styles):
            blocks[0].anchors = (f"page={number}",)
            sections.append(Section(blocks, place=f"Page {number}" if len(pages) > 1 else ""))
        if running and number < 3:
            margins.append(Paragraph(" ".join(run.text for run in running)))
    return [*sections, Section(margins, "aside", headings=())] if margins else sections


def read(download: Download) -> Page:
    who = site(download.url)
    try:
        with closing(pypdfium2.PdfDocument(download.body)) as document:
            document.init_forms()
            about, total = document.get_metadata_dict(), len(document)
            pages, scanned = read_pages(document)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        raise Unreadable(who, f"sent a PDF that is {'locked with a password' if locked else 'damaged'}") from None
    if not any(pages):
        raise Unreadable(who, "sent a PDF with no text, which is probably scanned")
    notes = [f"Only the first {len(pages)} of its {total} pages were read."] if len(pages) < total else []
    notes += [f"{counted(scanned, 'page')} of it, probably scanned, could not be read."] if scanned else []
    when = dated(read_day(about.get("CreationDate", "")), read_day(about.get("ModDate", "")))
    return Page(download.url, about.get("Title", ""), when, write_sections(pages), " ".join(notes))
