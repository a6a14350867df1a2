"""Reads Word, Excel, PowerPoint, OpenDocument, EPUB and RTF files: https://pypi.org/project/firecrawl-anydoc/"""

import io
import zipfile

import anydoc

from websearch_mcp.errors import Unreadable, UnsupportedFormat
from websearch_mcp.markdown import without_images
from websearch_mcp.pages.page import Download, Page, site
from websearch_mcp.passages import Section
from websearch_mcp.text import INVISIBLE

MAX_UNPACKED_MEGABYTES = 100


def unpacked_size(body: bytes) -> int:
    """Return the size that an archive states. If that is false, anydoc's limits and the worker's still hold."""
    if not body.startswith(b"PK"):
        return len(body)
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        return sum(entry.file_size for entry in archive.infolist())


def read(download: Download) -> Page:
    who = site(download.url)
    too_large = Unreadable(who, f"sent a document that is too large (over {MAX_UNPACKED_MEGABYTES} MB unpacked)")
    try:
        if unpacked_size(download.body) > MAX_UNPACKED_MEGABYTES * 1_000_000:
            raise too_large
        # Its other choice of `ocr` uploads the file.
        text = anydoc.to_markdown_bytes(download.body, ocr="reject")
    except anydoc.ResourceLimitError:
        raise too_large from None
    except anydoc.EncryptedError:
        raise Unreadable(who, "sent a document that is locked with a password") from None
    except anydoc.UnsupportedError:
        raise UnsupportedFormat(who, "sent a kind of file that has no text to read") from None
    except (anydoc.ConvertError, zipfile.BadZipFile):
        raise Unreadable(who, "sent a document that is damaged") from None
    text = without_images(INVISIBLE.sub("", text)).strip()
    if not text:
        raise Unreadable(who, "sent a document with no text")
    return Page(download.url, "", None, [Section(text)])
