"""An edge list that is kept apart from the documents: a table of citing and cited ids, or pairs."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, product
from pathlib import Path
from typing import Any

from citezoo.corpus import values
from citezoo.corpus.build import Reading
from citezoo.corpus.columns import DOCUMENT_COLUMNS, LINK_COLUMNS, choose_columns, describe, known_names
from citezoo.corpus.readers import format_of
from citezoo.corpus.readers.records import json_records
from citezoo.corpus.readers.sheets import Table, frame_table, tables
from citezoo.corpus.source_file import File
from citezoo.corpus.sources import open_source

Columns = Mapping[str, str] | None

ARROWS = ("==>", "=>", "->", "-->", "→")


def add_links(reading: Reading, links: Any, columns: Columns, encoding: str | None) -> None:
    """`links` is a path, a file of the source, a DataFrame, a graph, or (citing, cited) pairs."""
    if isinstance(links, str | os.PathLike):
        with open_source(Path(links).expanduser()) as files:
            for file in files:
                add_links(reading, file, columns, encoding)
    elif isinstance(links, File):
        found = _tables(links, columns, encoding)
        for table in [table for table in found if is_edge_list(table, columns)] or found[:1]:
            add_table(reading, table, columns)
    elif hasattr(links, "itertuples"):
        table = frame_table(links)
        if table.header == ["0", "1"]:
            table = replace(table, header=list(LINK_COLUMNS))
        add_table(reading, table, columns, may_lack_header=False)
    else:
        for number, pair in enumerate(links.edges() if hasattr(links, "edges") else links, 1):
            if isinstance(pair, str | Mapping) or not hasattr(pair, "__len__") or len(pair) != 2:
                raise ValueError(f"link {number} should be a (citing, cited) pair, not {str(pair)[:40]}")
            reading.links += _pairs(pair[0], pair[1], f"link {number}")


def holds_links(file: File, columns: Columns, encoding: str | None) -> bool:
    """Whether a file is an edge list, and not documents or notes that only share the name of one."""
    return any(
        is_edge_list(table, columns) or (not _has_prose(table, columns) and _is_narrow(table))
        for table in _tables(file, columns, encoding)
    )


def _is_narrow(table: Table) -> bool:
    return len([name for name in table.header if name not in ("", *ARROWS)]) == 2


def _has_prose(table: Table, columns: Columns) -> bool:
    return bool(choose_columns(table.header, DOCUMENT_COLUMNS, columns).keys() & {"text", "title"})


def is_edge_list(table: Table, columns: Columns) -> bool:
    return len(_choose(table, columns)) == 2 and not _has_prose(table, columns)


def add_table(reading: Reading, table: Table, columns: Columns, may_lack_header: bool = True) -> None:
    chosen = _choose(table, columns)
    if len(chosen) == 2:
        note = describe(chosen)
        for where, record in table.records():
            reading.links += _pairs(record.get(chosen["citing"]), record.get(chosen["cited"]), where)
    elif may_lack_header and not LINK_COLUMNS.keys() & (columns or {}) and _lacks_header(table):
        note = "no header, so the first column cites the second"
        for where, cells in chain([(table.where, table.header)], table.rows()):
            ends = [cell for cell in cells if cell not in (None, "", *ARROWS)]
            if len(ends) != 2:
                raise ValueError(f"{where}: expected two ids, the citing and the cited")
            reading.links += _pairs(ends[0], ends[1], where)
    else:
        raise ValueError(
            f"{table.where}: the citing or the cited column is missing (the header has: "
            f"{', '.join(table.header)[:200]}); name them as in --column citing=NAME --column cited=NAME"
        )
    reading.notes["edge list"] = f"{table.name}: {note}"


def _tables(file: File, columns: Columns, encoding: str | None) -> list[Table]:
    if format_of(file) != "jsonl":
        return tables(file, known_names(columns), encoding)
    records = list(json_records(file, encoding))
    header = list(dict.fromkeys(key for _, record in records for key in record))
    rows = [(where, [*map(record.get, header)]) for where, record in records]
    return [Table(file.name, file.where, header, rows.__iter__)] if records else []


def _choose(table: Table, columns: Columns) -> dict[str, str]:
    chosen = choose_columns(table.header, LINK_COLUMNS, columns)
    if "citing" in chosen and "cited" not in chosen:  # As in "id, cited_by".
        backwards = {"citing": "citedby citing citingid", "cited": "id paperid paper docid"}
        return choose_columns(table.header, backwards, columns)
    return chosen


def _lacks_header(table: Table) -> bool:
    """Whether the first row is like the others. Guessing at unknown names could turn every link around."""
    first = " ".join(table.header)
    if re.search("citing|cited", first, re.IGNORECASE):
        return False
    others = [str(cell) for _, cells in table.rows() for cell in cells[:1]]
    return bool(re.search(r"\d", first)) or not any(re.search(r"\d", cell) for cell in others)


def _pairs(citing: Any, cited: Any, where: str) -> Iterator[tuple[str, str]]:
    try:
        sources, targets = values.items(citing), values.items(cited)
    except ValueError as error:
        raise ValueError(f"{where}: an id {error}") from None
    # A link with no citing end is counted as dangling.
    return product(sources or ("",), targets)
