"""Python Enhancement Proposals: reST below RFC 822 headers, linked by the `:pep:` role."""

import re
from collections.abc import Iterator
from email.parser import HeaderParser
from posixpath import dirname
from statistics import mode

from citezoo.corpus.build import Reading
from citezoo.corpus.document import Document, Piece, Reference
from citezoo.corpus.readers import FORMATS
from citezoo.corpus.readers.page import located
from citezoo.corpus.readers.rst_prose import without_code
from citezoo.corpus.source_file import File

# A link is this role, in lower case, wherever it stands in the source: in a quoted example too.
PEP_ROLE = re.compile(r":pep:`(?:([^`<]*)<)?(\d+)[^`]*`")
OTHER_ROLE = re.compile(r":[\w:-]{1,30}:(?=`)")
# The same closing words stand under nearly every proposal.
COPYRIGHT = re.compile(r"^Copyright\n=+\n\n(?:This|Copyright).*(?:\n.+)*", re.MULTILINE)


def read(files: list[File], encoding: str | None = None) -> Reading:
    proposals = [file for file in files if FORMATS["peps"].fits_name(file)]
    # The repository's tests hold made-up proposals, in a folder of their own.
    home = mode(dirname(file.name) for file in proposals)
    proposals = [file for file in proposals if dirname(file.name) == home]
    documents = (_document(file, encoding) for file in proposals)
    return Reading(documents, len(proposals), defaults={"find_citations": False})


def _document(file: File, encoding: str | None) -> Document:
    with located(file.where):
        source = file.read_text(encoding)
        headers = HeaderParser().parsestr(source.lstrip())
        if not headers.get("PEP", "").strip().isdigit():
            raise ValueError("the header 'PEP:' with its number is missing")
    return Document(
        id=f"pep-{int(headers['PEP']):04}",
        title=headers.get("Title", "").replace("``", ""),
        authors=re.split(r",(?! *Jr)", re.sub(r"<[^>]*>", "", headers.get("Author", ""))),
        year=headers["Created"],  # type: ignore[arg-type]
        label=headers["Type"],
        pieces=list(_pieces(without_code(COPYRIGHT.sub("", str(headers.get_payload())), PEP_ROLE))),
        where=file.where,
    )


def _pieces(body: str) -> Iterator[Piece]:
    done = 0
    for role in PEP_ROLE.finditer(body):
        yield OTHER_ROLE.sub("", body[done : role.start()])
        yield Reference((f"pep-{int(role[2]):04}",))
        yield role[1] or ""
        done = role.end()
    yield OTHER_ROLE.sub("", body[done:])
