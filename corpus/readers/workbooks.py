"""The cells of the binary tables: Excel workbooks and Parquet files."""

import io
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from citezoo.corpus.source_file import File
from citezoo.corpus.sources import check_growth

MAX_CELLS = 50_000_000


def sheets(file: File) -> dict[str, list[tuple[str, Sequence[Any]]]]:
    """The rows of each visible sheet, after their places. A formula gives its saved value."""
    if not (content := file.read()):
        return {}
    found: dict[str, list] = {}
    cells = 0
    with _reporting_damage(file, "an Excel workbook"):
        for name, rows in _xlsx(content) if content.startswith(b"PK") else _xls(content):
            found[name] = []
            for number, row in enumerate(rows, 1):
                if (cells := cells + len(row) + 1) > MAX_CELLS:
                    raise ValueError(f"it has more than {MAX_CELLS:,} cells")
                if any(cell not in (None, "") for cell in row):
                    found[name].append((f"{file.where}, sheet {name}, row {number}", row))
    # A sheet's rows are as wide as one another, however few of their cells were saved.
    for kept in found.values():
        width = max((len(row) for _, row in kept), default=0)
        kept[:] = [(where, (*row, *[None] * (min(width, 1000) - len(row)))) for where, row in kept]
    return found


def _xlsx(content: bytes) -> Iterator[tuple[str, Iterator[Sequence[Any]]]]:
    import openpyxl

    parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
    check_growth("it", sum(part.file_size for part in parts), len(content))
    for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # Some programs state a wrong size, which would cut rows off.
            yield sheet.title, sheet.iter_rows(values_only=True)


def _xls(content: bytes) -> Iterator[tuple[str, Iterator[Sequence[Any]]]]:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, logfile=io.StringIO(), ragged_rows=True)

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        return None if cell.ctype == xlrd.XL_CELL_ERROR else cell.value

    for sheet in book.sheets():
        if not sheet.visibility:
            yield sheet.name, ([*map(value, row)] for row in sheet.get_rows())


def parquet(file: File) -> tuple[list[str], Callable[[], Iterator[tuple[str, Sequence[Any]]]]]:
    """The column names, and a function that reads the rows."""
    from pyarrow.parquet import ParquetFile

    with _reporting_damage(file, "a Parquet file"), file.open() as stream:
        table = ParquetFile(stream)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        check_growth("it", sum(group.total_byte_size for group in groups), stream.seek(0, io.SEEK_END))
        header = table.schema_arrow.names

    def rows() -> Iterator[tuple[str, Sequence[Any]]]:
        with file.open() as stream:
            batches, number = ParquetFile(stream).iter_batches(1000), 0
            while True:
                with _reporting_damage(file, "a Parquet file"):
                    batch = next(batches, None)
                if batch is None:
                    return
                for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    number += 1
                    yield f"{file.where}, row {number}", row

    return header, rows


@contextmanager
def _reporting_damage(file: File, kind: str) -> Iterator[None]:
    """These libraries raise any class of error on a damaged file, and warn about styles."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"{file.where} cannot be read as {kind}: {error}") from error
