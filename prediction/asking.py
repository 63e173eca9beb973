"""The ways to state a query: text, fields, a record, a file, or many of these."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from citezoo.corpus import Corpus, Document, Query, read_documents
from citezoo.corpus.columns import DOCUMENT_COLUMNS, choose_columns, to_document

One = str | os.PathLike | Document | Query | Mapping
Queries = One | Iterable[One]

FIELDS = ("id", "text", "title", "authors", "year", "venue", "cites")


def encode_all(corpus: Corpus, queries: Queries | None, fields: dict[str, Any]) -> list[Query]:
    """`fields` state one query, or add to the one that is given. `file` among them is a path to read."""
    fields = {name: value for name, value in fields.items() if value is not None}
    if unknown := fields.keys() - {"file", *FIELDS}:
        raise ValueError(f"A query has no field {min(unknown)!r}. It has file, {', '.join(FIELDS)}.")
    if sum([queries is not None, "file" in fields, "text" in fields]) > 1:
        raise ValueError("Give only one of a text, a file and a batch of queries.")
    if "file" in fields:
        queries = Path(fields.pop("file"))
    if queries is None and not fields:
        raise ValueError("Give a text, a file, or the id of a document of the corpus.")
    if queries is None and fields.keys() == {"id"}:
        return [corpus.query(corpus.row(fields["id"]))]

    stated = [Document()] if queries is None else _flatten(queries, "the query")
    if fields:
        if len(stated) != 1 or isinstance(stated[0], Query):
            raise ValueError(
                f"{min(fields)} can be added only to a single draft. In a batch, each has its own."
            )
        fields["cites"] = (*stated[0].cites, *Document(**fields).cites)
        stated = [replace(stated[0], **fields)]
    return [each if isinstance(each, Query) else corpus.encode(each) for each in stated]


def _flatten(queries: Any, where: str) -> list[Document | Query]:
    if isinstance(queries, Document | Query):
        return [queries]
    if isinstance(queries, str):
        return [Document(text=queries)]
    if isinstance(queries, os.PathLike):
        return list(read_documents(queries))
    if isinstance(queries, Mapping):
        return [to_document(queries, choose_columns(queries, DOCUMENT_COLUMNS, None), where)]
    if hasattr(queries, "columns"):
        queries = queries.astype(object).where(queries.notna(), None).to_dict("records")
    if not isinstance(queries, Iterable) or isinstance(queries, bytes):
        raise ValueError(f"{where} should be a text, a dict or a Document, not {type(queries).__name__}.")
    return [each for number, one in enumerate(queries, 1) for each in _flatten(one, f"query {number}")]
