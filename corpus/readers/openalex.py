"""OpenAlex works: single records, pages of API results, and parts of the snapshot."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from citezoo.corpus.build import Reading
from citezoo.corpus.document import Document, Reference
from citezoo.corpus.readers.records import expecting, json_records
from citezoo.corpus.source_file import File

STYLE = re.compile(r"</?(?:i|b|em|scp|su[bp]|mml:\w+)(?: [^<>]*)?>", re.IGNORECASE)


def read(files: list[File], encoding: str | None = None) -> Reading:
    def documents() -> Iterator[Document]:
        for where, work in (record for file in files for record in json_records(file, encoding)):
            with expecting("OpenAlex", where):
                document = _document(work, where)
            yield document

    return Reading(documents())


def _document(work: dict[str, Any], where: str) -> Document:
    source = _within(work, "primary_location", "source") or work.get("host_venue")
    authors = [
        _within(each, "author", "display_name") or each.get("raw_author_name")
        for each in work.get("authorships") or ()
    ]
    return Document(
        id=work.get("id"),
        text=work.get("abstract") or _abstract(work.get("abstract_inverted_index") or {}),
        title=html.unescape(STYLE.sub("", work.get("title") or work.get("display_name") or "")),
        authors=authors,
        year=work.get("publication_year"),
        venue=_within(source, "display_name"),
        label=_within(work, "primary_topic", "field", "display_name"),
        doi=work.get("doi"),
        references=[Reference((cited.strip(),)) for cited in work.get("referenced_works") or ()],
        where=where,
    )


def _within(record: Any, *path: str) -> Any:
    for key in path:
        record = (record or {}).get(key)
    return record


def _abstract(index: Any) -> str:
    """OpenAlex gives each word with its positions. Some tools keep that as a string of JSON."""
    positions = json.loads(index) if isinstance(index, str) else index
    return " ".join(
        word for _, word in sorted((at, word) for word in positions for at in positions[word] or ())
    )
