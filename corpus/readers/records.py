"""JSON records, whether a file has one a line, one in all, or an array of them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from citezoo.corpus.sources import File


def json_records(file: File, encoding: str | None = None) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each record after its place in the file."""
    lines = file.lines(encoding)
    first = next(lines, None)
    if first is None:
        return
    opening = first[1].strip()
    if opening == "{" or opening[0] == "[" or (file.suffix == ".json" and opening[-1] != "}"):
        whole = _parse(file.read().decode(encoding or "utf-8-sig", errors="replace"), file.where, whole=True)
        records = enumerate(whole if isinstance(whole, list) else [whole], 1)
        found = ((f"{file.where}, record {number}", record) for number, record in records)
    else:
        found = ((where, _parse(line, where)) for where, line in chain([first], lines))
    for where, record in found:
        if not isinstance(record, dict):
            raise ValueError(f"{where}: a record should be a JSON object, not {str(record)[:40]!r}")
        yield where, record


def _parse(text: str, where: str, whole: bool = False) -> Any:
    try:
        return json.loads(text.lstrip("\ufeff"), strict=False)
    except json.JSONDecodeError as error:
        line = f", line {error.lineno}" if whole else ""
        raise ValueError(f"{where}{line}: broken JSON: {error.msg} (column {error.colno})") from None
    except RecursionError:
        raise ValueError(f"{where}: the JSON is nested too deeply") from None


@contextmanager
def expecting(kind: str, where: str) -> Iterator[None]:
    """Report a record whose shape is not the format's as a broken record."""
    try:
        yield
    except (AttributeError, IndexError, KeyError, TypeError) as error:
        raise ValueError(f"{where}: broken {kind} record ({type(error).__name__}: {error})") from error
