"""Scopus's table export, whose references are written out with semicolons between them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from citezoo.corpus import values
from citezoo.corpus.columns import to_document
from citezoo.corpus.document import Document
from citezoo.corpus.names import fold
from citezoo.corpus.references import parse_reference

COLUMNS = {
    "id": "eid doi title",
    "text": "abstract",
    "title": "title",
    "authors": "authorfullnames authors",
    "year": "year",
    "venue": "sourcetitle",
    "label": "",
    "cites": "references",
    "doi": "doi",
    "volume": "volume",
    "page": "pagestart",
}
AUTHOR_ID = re.compile(r" *\(\d+\)|\[No author.*")


def fits(header: list[str]) -> bool:
    names = set(map(fold, header))
    return "title" in names and "id" not in names and bool(names & {"eid", "authorsid"})


def document(record: Mapping[str, Any], chosen: Mapping[str, str], where: str) -> Document:
    cells = {field: values.text(record.get(name)) or "" for field, name in chosen.items()}
    cells["text"] = values.abstract(cells.get("text"))
    cells["authors"] = AUTHOR_ID.sub("", cells.get("authors", ""))
    references = [parse_reference(written) for written in _split(cells.pop("cites", ""))]
    return replace(to_document(cells, {field: field for field in cells}, where), references=references)


def _split(cell: str) -> Iterator[str]:
    """Semicolons also stand between a reference's authors, but only a whole reference has a digit."""
    parts: list[str] = []
    for part in values.items(cell):
        parts.append(part)
        if re.search(r"\d", part):
            yield "; ".join(parts)
            parts = []
    if parts:
        yield "; ".join(parts)
