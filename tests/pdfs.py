"""Small PDFs, written here so that the tests need no library to make them."""

LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> /ID [<00> <00>]"
# The font H draws the letters a to v, and says that they are the Hebrew alphabet.
HEBREW = "/Differences [97 " + " ".join(f"/uni{0x5D0 + number:04X}" for number in range(22)) + "]"
# The font A draws four Arabic glyphs, of which b and d are ligatures, and two Japanese ones.
TO_UNICODE = (
    "/CIDInit /ProcSet findresource begin 12 dict begin begincmap 1 begincodespacerange <00> <FF> endcodespacerange "
    "6 beginbfchar <61> <0633> <62> <06440627> <63> <0645> "
    "<64> <0641064A> <65> <65E5> <66> <672C> endbfchar endcmap end end"
)
FONTS = {
    "A": f"/BaseFont /Helvetica /FirstChar 32 /LastChar 122 /Widths [{'500 ' * 91}] /ToUnicode 4 0 R",
    "F": "/BaseFont /Helvetica",
    "B": "/BaseFont /Helvetica-Bold",
    "C": "/BaseFont /Courier",
    "S": "/BaseFont /ABCDEF+OpenSymbol /Encoding /WinAnsiEncoding",
    "H": f"/BaseFont /Helvetica /FirstChar 32 /LastChar 122 /Widths [{'500 ' * 91}] /Encoding << {HEBREW} >>",
}
PICTURE = "q 100 0 0 100 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q"


def text(x, y, words, size=9, font="F"):
    """Draws words, `y` points below the top of the page."""
    return f"BT /{font} {size} Tf {x} {800 - y} Td ({words}) Tj ET"


def rule(x, y, x2, y2):
    return f"0.5 w {x} {800 - y} m {x2} {800 - y2} l S"


def box(x, y, width, height, grey):
    """Fills a rectangle whose top left corner is at `x` and `y`."""
    return f"q {grey} g {x} {800 - y - height} {width} {height} re f Q"


def field(x, y, entries):
    return f"<< /Type /Annot /Subtype /Widget /Rect [{x} {797 - y} {x + 90} {810 - y}] {entries} >>"


def pdf(*pages, locked=False, fields=(), resources=""):
    """Each page is a list of things to draw, or a text whose lines are set one under the other."""
    fonts = " ".join(f"/{name} << /Type /Font /Subtype /Type1 {entries} >>" for name, entries in FONTS.items())
    kids = " ".join(f"{5 + len(fields) + 2 * number} 0 R" for number in range(len(pages)))
    widgets = " ".join(f"{5 + number} 0 R" for number in range(len(fields)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {f'/AcroForm << /Fields [{widgets}] >>' if fields else ''} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Title (Harbour report) /CreationDate (D:20240305120000Z) >>",
        f"<< /Length {len(TO_UNICODE)} >>\nstream\n{TO_UNICODE}\nendstream",
        *fields,
    ]
    for page in pages:
        drawn = [text(40, 12 * n, line) for n, line in enumerate(page.splitlines())] if isinstance(page, str) else page
        stream = "\n".join(drawn)
        entries = f"/MediaBox [0 0 595 842] /Resources << /Font << {fonts} >> {resources} >> /Annots [{widgets}]"
        objects.append(f"<< /Type /Page /Parent 2 0 R {entries} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    body, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    trailer = f"trailer << /Size {len(objects) + 1} /Root 1 0 R /Info 3 0 R {LOCK if locked else ''} >>"
    return f"{body}xref\n0 {len(objects) + 1}\n{index}{trailer}\nstartxref\n{len(body)}\n%%EOF".encode()
