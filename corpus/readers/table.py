"""Tables with a document a row: CSV, TSV, Excel, Parquet, a DataFrame, and Scopus and Web of Science exports.

A table of citing and cited ids that lies with them, as a file or a sheet, is their edge list.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from types import ModuleType
from typing import Any

from citezoo.corpus import values
from citezoo.corpus.build import Reading
from citezoo.corpus.columns import DOCUMENT_COLUMNS, choose_columns, describe, known_names, to_document
from citezoo.corpus.document import Document
from citezoo.corpus.readers import edges, format_of, scopus, wos
from citezoo.corpus.readers.sheets import Table, frame_table, tables
from citezoo.corpus.source_file import File

Columns = Mapping[str, str] | None

EXPORTS = (scopus, wos)
NO_VALUE = frozenset(["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "\\N", "<NA>", "-"])
FLOAT_ID = re.compile(r"\d+\.0")
SAMPLE_ROWS = 1000


def read(
    files: list[File], columns: Columns = None, sheet: str | None = None, encoding: str | None = None
) -> Reading:
    found = [table for file in files for table in _tables(file, columns, encoding)]
    if not found:
        raise ValueError(f"{files[0].where} is empty")
    edge_lists = [table for table in found if edges.is_edge_list(table, columns) and len(found) > 1]
    others = [table for table in found if table not in edge_lists] or found
    chosen = _document_tables(others, columns) if sheet is None else _named(others, sheet)
    reading = _read(chosen, columns)
    for table in edge_lists:
        edges.add_table(reading, table, columns)
    if unread := [table.name for table in others if table not in chosen]:
        reading.notes["skipped"] = ", ".join(unread)
    return reading


def read_frame(frame: Any, columns: Columns = None) -> Reading:
    """A DataFrame with no column of ids has them in its index."""
    table = frame_table(frame)
    chosen = _choose(table, columns)
    has_own_index = frame.index.name is not None or frame.index.dtype.kind not in "iu"
    if "id" not in (columns or {}) and chosen.get("id") in (None, has_own_index and chosen.get("doi")):
        table = frame_table(frame.assign(id=frame.index))
    return _read([table], columns)


def queries(file: File, encoding: str | None) -> Iterator[Document]:
    """The rows of a table of queries, which needs only ids or only texts."""
    for table in _tables(file, None, encoding)[:1]:
        chosen = _choose(table, None)
        if not chosen.keys() & {"id", "text", "title"}:
            raise _missing(table, "id or text")
        yield from _documents(table, chosen)


def _tables(file: File, columns: Columns, encoding: str | None) -> list[Table]:
    if format_of(file) == "wos" and wos.is_tagged(file, encoding):
        return [wos.tagged_table(file, encoding)]
    return tables(file, known_names(columns) | wos.TAGS, encoding)


def _document_tables(found: list[Table], columns: Columns) -> list[Table]:
    """Those with texts, or else those with titles. A sheet of notes or of authors is not read."""
    for field in ("text", "title"):
        if having := [table for table in found if field in _choose(table, columns)]:
            return having
    return found[:1]


def _named(found: list[Table], sheet: str) -> list[Table]:
    if named := [table for table in found if table.name.casefold() == str(sheet).casefold()]:
        return named
    raise ValueError(f"no sheet is called {sheet!r}: choose from {', '.join(table.name for table in found)}")


def _read(found: list[Table], columns: Columns) -> Reading:
    choices = [_checked(table, columns) for table in found]
    documents = (
        each for table, chosen in zip(found, choices, strict=True) for each in _documents(table, chosen)
    )
    notes = {"columns": "\n".join(dict.fromkeys(map(describe, choices)))}
    if export := _export(found[0]):
        notes["format"] = export.__name__.rpartition(".")[2]
    elif unused := [name for name in found[0].header if name and name not in choices[0].values()]:
        notes["unused"] = ", ".join(unused)
    return Reading(documents, notes=notes)


def _export(table: Table) -> ModuleType | None:
    return next((export for export in EXPORTS if export.fits(table.header)), None)


def _choose(table: Table, columns: Columns) -> dict[str, str]:
    export = _export(table)
    return choose_columns(table.header, export.COLUMNS if export else DOCUMENT_COLUMNS, columns)


def _checked(table: Table, columns: Columns) -> dict[str, str]:
    chosen = _choose(table, columns)
    for field, name in (columns or {}).items():
        if field in DOCUMENT_COLUMNS and field not in chosen:
            raise ValueError(f"{table.where}: there is no column {name!r}, only {_listed(table)}")
    if "text" not in chosen and "title" not in chosen:
        raise _missing(table, "text")
    if "id" not in chosen:
        raise _missing(table, "id")
    for name in chosen.values():
        if table.header.count(name) > 1:
            raise ValueError(f"{table.where}: two columns are called {name!r}")
    # "Citations" is as often a count as a list, and a count taken for an id would make a false link.
    if chosen.get("cites", "").lower() == "citations" and "cites" not in (columns or {}):
        cells = [values.text(cell) or "" for cell in _sample(table, chosen["cites"]) if not _is_list(cell)]
        if cells and all(cell.strip().isdigit() for cell in cells):
            del chosen["cites"]
    return chosen


def _is_list(cell: Any) -> bool:
    return not isinstance(cell, str) and hasattr(cell, "__len__")


def _sample(table: Table, name: str) -> list[Any]:
    return [record.get(name) for _, record in islice(table.records(), SAMPLE_ROWS)]


def _missing(table: Table, field: str) -> ValueError:
    example = field.split()[-1]
    return ValueError(
        f"{table.where}: the {field} column is missing: the header has {_listed(table)}. "
        f"If one of these is it, say --column {example}=NAME, or columns={{{example!r}: NAME}}"
    )


def _listed(table: Table) -> str:
    return ", ".join(repr(name[:40]) for name in table.header[:50])


def _is_total(record: dict[str, Any], chosen: dict[str, str]) -> bool:
    """Whether this is the row of sums that a spreadsheet may end with."""
    has_words = any(record.get(chosen.get(field, "")) for field in ("text", "title"))
    return not has_words and str(next(iter(record.values()))).lower() in ("total", "totals", "grand total")


def _documents(table: Table, chosen: dict[str, str]) -> Iterator[Document]:
    export, key = _export(table), chosen.get("id")
    # pandas writes whole numbers as 12.0 once a column has a gap.
    floats = key is not None and all(FLOAT_ID.fullmatch(str(cell).strip()) for cell in _sample(table, key))
    for where, record in table.records([chosen[field] for field in ("id", "text") if field in chosen]):
        for name, cell in record.items():
            if isinstance(cell, str) and name == key:
                record[name] = cell.strip().removesuffix(".0" * floats)
            elif isinstance(cell, str) and cell in NO_VALUE:
                record[name] = None
        if _is_total(record, chosen):
            continue
        yield export.document(record, chosen, where) if export else to_document(record, chosen, where)
