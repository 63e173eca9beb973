"""Web of Science exports: tagged plain text, tab-delimited text and Excel."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from citezoo.corpus import values
from citezoo.corpus.columns import column_keys, to_document
from citezoo.corpus.document import Document, Reference
from citezoo.corpus.readers.sheets import Row, Table
from citezoo.corpus.source_file import File

COLUMNS = {
    "id": "ut di ti",
    "text": "ab abstract",
    "title": "ti articletitle",
    "authors": "af authorfullnames au authors",
    "year": "py publicationyear",
    "venue": "so sourcetitle",
    "label": "",
    "cites": "cr citedreferences",
    "doi": "di doi",
    "volume": "vl volume",
    "page": "bp startpage",
}
HEADER = [
    "UT",
    "AB",
    "TI",
    "AF",
    "AU",
    "PY",
    "EA",
    "SO",
    "CR",
    "DI",
    "VL",
    "BP",
    "DT",
    "WC",
    "SC",
    "DE",
    "PT",
]
TAGS = {tag.lower() for tag in HEADER}
STAND_INS = {"authors": ["AU"], "year": ["EA", "Early Access Date"], "id": ["DI", "TI"]}
ONE_A_LINE = {"AU", "AF", "CR"}
TAGGED_LINE = re.compile(r"\ufeff?([A-Z][A-Z\d])(?: (.*))?")


def fits(header: list[str]) -> bool:
    names = {key for name in header for key in column_keys(name)}
    return {"pt", "ti"} <= names or ("ut" in names and bool(names & {"ti", "articletitle"}))


def is_tagged(file: File, encoding: str | None) -> bool:
    return "\t" not in next(file.lines(encoding))[1]


def tagged_table(file: File, encoding: str | None) -> Table:
    return Table(file.name, file.where, HEADER, partial(_tagged_rows, file, encoding))


def _tagged_rows(file: File, encoding: str | None) -> Iterator[Row]:
    record: dict[str, list[str]] = {}
    start, tag = "", ""
    for where, line in file.lines(encoding):
        if line[0].isspace() and record:
            record[tag].append(line.strip())
            continue
        # Files that were joined end to end have "EF" and the next "FN" on one line.
        if not record and re.match(r"\W*(?:FN|VR|EF)", line):
            continue
        if not (found := TAGGED_LINE.fullmatch(line.rstrip())):
            raise ValueError(f"{where}: expected a two-letter tag such as TI, or an indented line")
        tag = found[1]
        if tag == "PT" and tag in record:
            break
        if tag == "ER":
            yield start, [("\n" if name in ONE_A_LINE else " ").join(record.get(name, ())) for name in HEADER]
            record = {}
        else:
            start = start if record else where
            record.setdefault(tag, []).append(found[2] or "")
    if record:
        raise ValueError(f"{start}: this record has no ER line to end it; is the file cut off?")


def document(record: Mapping[str, Any], chosen: Mapping[str, str], where: str) -> Document:
    cells = {field: values.text(record.get(name)) for field, name in chosen.items()}
    for field, names in STAND_INS.items():
        cells[field] = cells.get(field) or next(filter(None, map(record.get, names)), None)
    cells["text"] = values.abstract(cells.get("text"))
    references = [_reference(written) for written in values.items(cells.pop("cites", None))]
    return replace(to_document(cells, {field: field for field in cells}, where), references=references)


def _reference(written: str) -> Reference:
    """Read "Van Eck NJ, 2010, SCIENTOMETRICS, V84, P523, DOI 10.1007/x", any part of which may be missing."""
    author, *parts = written.partition(", DOI ")[0].split(", ")

    def first(pattern: str) -> str | None:
        return next((found[1] for part in parts if (found := re.fullmatch(pattern, part))), None)

    year = first(r"([12]\d{3})")
    family, _, initials = author.strip("* ").rpartition(" ")
    is_initials = family and re.fullmatch(r"(?:[A-Z]\.?-?){2,4}", initials)
    return Reference(
        ids=(written, *values.DOI.findall(written)),
        author=f"{family}, {initials}" if is_initials else author,
        year=int(year) if year else None,
        volume=first(r"V(\d\w*)"),
        page=first(r"[Pp]([A-Za-z]?\d\w*)"),
        venue=first(r"(?![VPp][A-Za-z]?\d|[12]\d{3}$)(.+)"),
    )
