"""The native format: JSON Lines, a document a line."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from citezoo.corpus.build import Reading
from citezoo.corpus.columns import DOCUMENT_COLUMNS, choose_columns, describe, to_document
from citezoo.corpus.document import Document
from citezoo.corpus.readers.records import json_records
from citezoo.corpus.source_file import File


def read(files: list[File], columns: Mapping[str, str] | None = None, encoding: str | None = None) -> Reading:
    return from_records((record for file in files for record in json_records(file, encoding)), columns)


def from_records(
    records: Iterable[tuple[str, Mapping | Document]], columns: Mapping[str, str] | None
) -> Reading:
    """Read records that each come after their place in the source."""
    reading = Reading()
    choose = lru_cache(lambda keys: choose_columns(keys, DOCUMENT_COLUMNS, columns))

    def documents() -> Iterator[Document]:
        used = {}
        for where, record in records:
            if isinstance(record, Document):
                yield record
                continue
            chosen = choose(tuple(record))
            if "text" not in chosen and "title" not in chosen:
                raise ValueError(
                    f"{where}: the text is missing (the record has: {', '.join(map(str, record))})"
                )
            used.update(chosen)
            yield to_document(record, chosen, where)
        for field, name in (columns or {}).items():
            if field in DOCUMENT_COLUMNS and field not in used:
                raise ValueError(f"no record has the key {name!r}")
        if any(field != name for field, name in used.items()):
            reading.notes["columns"] = describe(used)

    reading.documents = documents()
    return reading
