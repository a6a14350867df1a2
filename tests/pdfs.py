"""Small PDFs, written by hand so that the tests need no library to make them."""

LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> /ID [<00> <00>]"


def pdf(*pages, locked=False):
    """Each page is a text, whose lines are set one under the other."""
    font = "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Title (Harbour report) /CreationDate (D:20240305120000Z) >>",
    ]
    for page in pages:
        stream = "BT /F 9 Tf 12 TL 40 800 Td " + " ".join(f"({line}) '" for line in page.splitlines()) + " ET"
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] {font} /Contents {len(objects) + 2} 0 R >>"
        )
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    body, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, text in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{text}\nendobj\n"
    trailer = f"trailer << /Size {len(objects) + 1} /Root 1 0 R /Info 3 0 R {LOCK if locked else ''} >>"
    return f"{body}xref\n0 {len(objects) + 1}\n{index}{trailer}\nstartxref\n{len(body)}\n%%EOF".encode()
