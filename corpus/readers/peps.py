"""Python Enhancement Proposals: reST below RFC 822 headers, linked by the `:pep:` role."""

import re
from email.parser import HeaderParser

from citezoo.corpus.build import Reading
from citezoo.corpus.document import Document, Piece, Reference
from citezoo.corpus.readers import FORMATS, rst
from citezoo.corpus.readers.page import located
from citezoo.corpus.sources import File

PEP_LINK = re.compile(r"pep:0*(\d+)")
# The same closing words stand under nearly every proposal.
COPYRIGHT = re.compile(r"^Copyright\n=+\n\n(?:This|Copyright).*(?:\n.+)*", re.MULTILINE)


def read(files: list[File], encoding: str | None = None) -> Reading:
    proposals = [file for file in files if FORMATS["peps"].fits_name(file)]
    documents = (_document(file, encoding) for file in proposals)
    return Reading(documents, len(proposals), defaults={"find_citations": False})


def _document(file: File, encoding: str | None) -> Document:
    with located(file.where):
        source = file.read_document().decode(encoding or "utf-8-sig").replace("\r\n", "\n")
        headers = HeaderParser().parsestr(source.lstrip())
        if not headers.get("PEP", "").strip().isdigit():
            raise ValueError("the header 'PEP:' with its number is missing")
        page = rst.parse(COPYRIGHT.sub("", str(headers.get_payload())))
    return Document(
        id=f"pep-{int(headers['PEP']):04}",
        title=headers.get("Title", "").replace("``", ""),
        authors=re.split(r",(?! *Jr)", re.sub(r"<[^>]*>", "", headers.get("Author", ""))),
        year=headers["Created"],  # type: ignore[arg-type]
        label=headers["Type"],
        pieces=[piece for piece in map(_piece, page.pieces) if piece],
        where=file.where,
    )


def _piece(piece: Piece) -> Piece | None:
    if isinstance(piece, str):
        return piece
    number = PEP_LINK.match(piece.ids[0])
    return Reference((f"pep-{int(number[1]):04}",)) if number else None
