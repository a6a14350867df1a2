"""Reads Word, Excel, PowerPoint, OpenDocument, EPUB and RTF files: https://pypi.org/project/firecrawl-anydoc/"""

import io
import zipfile

import anydoc

from websearch_mcp.document.blocks import Section
from websearch_mcp.errors import Unreadable, UnsupportedFormat
from websearch_mcp.pages.formats.office.converter import Converter
from websearch_mcp.pages.page import Download, Page, site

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
        blocks = list(Converter(anydoc.to_document(download.body)).read())
    except anydoc.ResourceLimitError:
        raise too_large from None
    except anydoc.EncryptedError:
        raise Unreadable(who, "sent a document that is locked with a password") from None
    except anydoc.UnsupportedError:
        raise UnsupportedFormat(who, "sent a kind of file that has no text to read") from None
    except (anydoc.ConvertError, zipfile.BadZipFile):
        raise Unreadable(who, "sent a document that is damaged") from None
    if not blocks:
        raise Unreadable(who, "sent a document with no text")
    return Page(download.url, "", None, [Section(blocks)])
