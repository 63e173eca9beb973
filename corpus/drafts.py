"""Queries from files: one draft in any format that holds a document, or a list of queries."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from citezoo.corpus.build import Reading
from citezoo.corpus.columns import DOCUMENT_COLUMNS, choose_columns, to_document
from citezoo.corpus.document import Document, Piece
from citezoo.corpus.files import StrPath
from citezoo.corpus.markers import with_markers
from citezoo.corpus.readers import FORMATS, format_of
from citezoo.corpus.readers.addresses import Address, without_suffix
from citezoo.corpus.readers.pages import read_page
from citezoo.corpus.readers.records import json_records
from citezoo.corpus.source_file import File, check_encoding
from citezoo.corpus.sources import open_source

MARKED_FORMATS = ("tei", "jats", "s2orc")


def read_documents(path: StrPath, encoding: str | None = None) -> Iterator[Document]:
    """The queries in a file, a folder or an archive, in order.

    A line of JSON or a row of a table is a query, and may have only an id or only text. So is each file of
    plain text, Markdown, HTML, reST, LaTeX, TEI or JATS, whose id is its name.
    """
    check_encoding(encoding)
    with open_source(Path(path).expanduser()) as files:
        for file in files:
            yield from _documents(file, encoding)


def read_draft(path: StrPath, encoding: str | None = None) -> Document:
    """The one document in a file, with its citations and the `[@?]` spots where it wants one."""
    documents = list(read_documents(path, encoding))
    if len(documents) != 1:
        raise ValueError(f"{path} should hold one draft, but holds {len(documents):,} documents")
    return documents[0]


def _documents(file: File, encoding: str | None) -> Iterator[Document]:
    if file.suffix in (".pdf", ".doc", ".docx", ".odt"):
        raise ValueError(f"{file.where}: save the draft as text, or turn a PDF into TEI with GROBID")
    format = format_of(file) or "pages"
    if format == "pages":
        yield _as_draft(read_page(file, Address(file.name), encoding, Reading()), file.name)
    elif format in MARKED_FORMATS:
        documents = list(import_module(f"citezoo.corpus.readers.{format}").read([file]).documents)
        yield from (_as_draft(each, file.name if len(documents) == 1 else each.id) for each in documents)
    elif format == "openalex":
        yield from import_module("citezoo.corpus.readers.openalex").read([file], encoding).documents
    elif FORMATS[format].reader == "table":
        from citezoo.corpus.readers.table import queries

        yield from queries(file, encoding)
    else:
        for where, record in json_records(file, encoding):
            yield to_document(record, choose_columns(record, DOCUMENT_COLUMNS, None), where)


def _as_draft(document: Document, name: str | None) -> Document:
    """A draft goes by its file's full name, so it is not taken for a document of the corpus."""
    if document.pieces is None:
        return replace(document, id=name)
    return replace(document, id=name, pieces=list(map(_by_id, with_markers(document.pieces))))


def _by_id(piece: Piece) -> Piece:
    """A saved corpus knows its pages only by id, and the draft may lie in another folder than they do."""
    if isinstance(piece, str) or not (piece.ids and piece.ids[0].startswith("path:/")):
        return piece
    parts = piece.ids[0].removeprefix("path:/").split("/")
    tails = [posixpath.join(*parts[start:]) for start in range(len(parts))]
    return replace(piece, ids=tuple(name for tail in tails for name in (tail, without_suffix(tail))))
