"""The header and the rows of a table, wherever a person or a spreadsheet has put them."""

import csv
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from citezoo.corpus.columns import column_keys
from citezoo.corpus.readers import workbooks
from citezoo.corpus.source_file import MAX_DOCUMENT, File

Row = tuple[str, Sequence[Any]]
"""Its place in the file, and its cells."""

HEADER_WITHIN = 50
DELIMITERS = ",;\t| "


@dataclass(frozen=True)
class Table:
    name: str
    where: str
    """The place of the header."""
    header: list[str]
    rows: Callable[[], Iterator[Row]]
    """Reads the rows below the header, without blank ones."""

    def records(self, needed: Collection[str] = ()) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield each row by column name, after its place. A short row must reach the `needed` columns."""
        fewest = max((self.header.index(name) + 1 for name in needed), default=0)
        for where, cells in self.rows():
            if len(cells) < fewest or not _is_blank(cells[len(self.header) :]):
                raise ValueError(
                    f"{where}: the row has {len(cells)} cells, but the header has {len(self.header)}"
                    + "; is a text with a comma in it unquoted?" * (len(cells) > fewest)
                )
            yield where, dict(zip(self.header, cells, strict=False))


def tables(file: File, known: Collection[str], encoding: str | None) -> list[Table]:
    """The tables of a file that are not empty. The header is the row with the most `known` column names."""
    if file.suffix in (".parquet", ".pq"):
        return [Table(file.name, file.where, *workbooks.parquet(file))]
    if file.suffix in (".xlsx", ".xlsm", ".xls"):
        sheets = {name: rows.__iter__ for name, rows in workbooks.sheets(file).items()}
    else:
        sheets = {file.name: _delimited(file, known, encoding)}
    return [table for name, rows in sheets.items() if (table := _below_header(name, rows, known))]


def frame_table(frame: Any) -> Table:
    def rows() -> Iterator[Row]:
        cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
        return ((f"row {at} of the DataFrame", row) for at, row in enumerate(cells) if not _is_blank(row))

    return Table("the DataFrame", "the DataFrame", list(map(str, frame.columns)), rows)


def _below_header(name: str, rows: Callable[[], Iterator[Row]], known: Collection[str]) -> Table | None:
    top = list(islice((row for row in rows() if not _is_blank(row[1])), HEADER_WITHIN))
    if not top:
        return None
    # One familiar name may be a title or a value, so without two the first wide row is the header.
    counts = [_count_known(cells, known) for _, cells in top]
    wide = next((at for at, (_, cells) in enumerate(top) if len(_filled(cells)) > 1), 0)
    at = counts.index(max(counts)) if max(counts) > 1 else 0 if _is_one_column(top, counts) else wide
    where, cells = top[at]

    def below() -> Iterator[Row]:
        filled = (row for row in rows() if not _is_blank(row[1]))
        # Exports that were joined end to end repeat the header.
        return (row for row in islice(filled, at + 1, None) if list(row[1]) != list(cells) or max(counts) < 2)

    return Table(name, where, ["" if cell is None else str(cell).strip() for cell in cells], below)


def _is_one_column(top: list[Row], counts: list[int]) -> bool:
    return counts[0] == 1 and 2 * sum(len(_filled(cells)) == 1 for _, cells in top) > len(top)


def _filled(cells: Sequence[Any]) -> list[Any]:
    return [cell for cell in cells if cell is not None and not (isinstance(cell, str) and not cell.strip())]


def _is_blank(cells: Sequence[Any]) -> bool:
    return not _filled(cells)


def _count_known(cells: Sequence[Any], known: Collection[str]) -> int:
    names = {cell for cell in cells if isinstance(cell, str) and len(cell) < 100}
    return sum(any(key in known for key in column_keys(name)) for name in names)


def _delimited(file: File, known: Collection[str], encoding: str | None) -> Callable[[], Iterator[Row]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT))
    top = [line[:10_000] for line in islice(_uncommented(file, encoding), 4 * HEADER_WITHIN) if line.strip()]

    def fit(delimiter: str) -> tuple[int, bool]:
        rows = list(csv.reader(top, delimiter=delimiter, skipinitialspace=True))
        named = max((_count_known(row, known) for row in rows if len(row) > 1), default=0)
        if delimiter == " ":  # Only an edge list is written so.
            return named * all(len(_filled(row)) <= 3 for row in rows), all(
                len(_filled(row)) > 1 for row in rows
            )
        return named, 2 * sum(len(row) > 1 for row in rows) > len(rows)

    rows = partial(_csv_rows, file, encoding, max(DELIMITERS, key=fit))
    if rows.args[-1] == "\t" and not _parses(rows()):
        # Many programs write tabs with no quoting, and then a quotation mark is just text.
        return partial(rows, quoting=csv.QUOTE_NONE)
    return rows


def _parses(rows: Iterator[Row]) -> bool:
    try:
        return all(rows)
    except ValueError:
        return False


def _uncommented(file: File, encoding: str | None) -> Iterator[str]:
    """The lines, with the comments above the table blanked."""
    lines = file.all_lines(encoding)
    for line in lines:
        is_comment = line.startswith("# ")
        yield "\n" if is_comment else line
        if line.strip() and not is_comment:
            break
    yield from lines


def _csv_rows(
    file: File, encoding: str | None, delimiter: str, quoting: Any = csv.QUOTE_MINIMAL
) -> Iterator[Row]:
    lines = _uncommented(file, encoding)
    reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield f"{file.where}, line {line}", cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{file.where}, line {line}: broken quoting ({error})") from None
