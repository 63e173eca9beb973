"""S2ORC's 2020 form, with metadata and parsed PDFs apart or together, and the output of s2orc-doc2json."""

from collections.abc import Iterator, Mapping
from typing import Any

from citezoo.corpus import values
from citezoo.corpus.build import Reading
from citezoo.corpus.document import Document, Piece, Reference
from citezoo.corpus.readers.marked import Prose
from citezoo.corpus.readers.records import expecting, json_records
from citezoo.corpus.source_file import File

PARSES = ("pdf_parse", "latex_parse", "grobid_parse")
METADATA = (
    "paper_id",
    "title",
    "authors",
    "abstract",
    "year",
    "venue",
    "journal",
    "doi",
    "mag_field_of_study",
)


def read(files: list[File], encoding: str | None = None) -> Reading:
    def documents() -> Iterator[Document]:
        # Metadata is small and is held, so that the full texts can stream past it.
        held: dict[str, tuple[str, dict]] = {}
        for file in sorted(files, key=_opens_with_text):
            for where, record in json_records(file, encoding):
                key = _id(record, file, where)
                if _parse_of(record) is not None:
                    yield _document(key, held.pop(key, ("", {}))[1], record, where)
                elif key in held:
                    raise ValueError(f"{where}: duplicate id {key!r}, first used at {held[key][0]}")
                else:
                    held[key] = where, {name: record.get(name) for name in (*METADATA, "outbound_citations")}
        for key, (where, metadata) in held.items():
            yield _document(key, metadata, {}, where)

    return Reading(documents())


def _opens_with_text(file: File) -> bool:
    return any(b'"%b"' % key in file.read(2**16) for key in (b"_pdf_hash", b"cite_spans", b"body_text"))


def _id(record: dict[str, Any], file: File, where: str) -> str:
    if not isinstance(record.get("paper_id"), str | int):
        raise ValueError(f"{where}: the paper_id is missing")
    key = str(record["paper_id"])
    # doc2json cuts the file's name at its first dot, so that 2020.acl-main.207 becomes 2020.
    return file.stem if "header" in record and file.stem.startswith(f"{key}.") else key


def _parse_of(record: Mapping[str, Any]) -> Any:
    return record if "body_text" in record else next(filter(None, map(record.get, PARSES)), None)


def _document(key: str, metadata: dict[str, Any], record: dict[str, Any], where: str) -> Document:
    with expecting("S2ORC", where):
        about = record | (record.get("metadata") or {}) | {name: v for name, v in metadata.items() if v}
        parse = _parse_of(record) or {}
        entries = parse.get("bib_entries") or {}
        references = {name: _reference(entry) for name, entry in entries.items()}
        linked = {id for reference in references.values() for id in reference.ids}
        others = [id for id in values.items(about.get("outbound_citations")) if id not in linked]
        return Document(
            id=key,
            title=about.get("title"),
            authors=about.get("authors") or (),
            year=about.get("year"),
            venue=about.get("venue") or about.get("journal"),
            label=(about.get("mag_field_of_study") or [None])[0],
            doi=about.get("doi") or (about.get("identifiers") or {}).get("doi"),
            cites=others,
            references=list(references.values()),
            pieces=_pieces(about.get("abstract"), parse, references),
            reference_list="\n".join(
                entry.get("raw_text") or entry.get("title") or "" for entry in entries.values()
            ),
            where=where,
        )


def _pieces(abstract: Any, parse: Mapping[str, Any], references: Mapping[str, Reference]) -> list[Piece]:
    prose = Prose()
    if not parse.get("abstract") and isinstance(abstract, str):
        prose.add(abstract)
    for paragraph in [*(parse.get("abstract") or ()), *(parse.get("body_text") or ())]:
        text, done = paragraph["text"], 0
        prose.add("\n")
        for span in sorted(paragraph.get("cite_spans") or (), key=lambda span: span["start"]):
            if cited := references.get(span.get("ref_id")):
                prose.add(text[done : span["start"]])
                prose.cite(text[span["start"] : span["end"]], [cited])
                done = max(done, span["end"])
        prose.add(text[done:])
    return prose.pieces


def _reference(entry: Mapping[str, Any]) -> Reference:
    dois = (entry.get("other_ids") or {}).get("DOI") or entry.get("doi")
    return Reference(
        ids=(*values.items(entry.get("link") or entry.get("links")), *values.items(dois)),
        title=entry.get("title") or None,
        author=next(iter(values.authors(entry.get("authors"))), None),
        year=values.any_year(entry.get("year")),
        venue=entry.get("venue") or None,
    )
