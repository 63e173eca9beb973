"""JSON records, whether a file has one a line, one in all, or an array of them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from citezoo.corpus.source_file import File

WRAPPERS = ("results", "documents", "papers", "data", "records", "items")


def json_records(file: File, encoding: str | None = None) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each record after its place in the file."""
    lines = file.lines(encoding)
    first = next(lines, None)
    if first is None:
        return
    opening = first[1].strip()
    if opening == "{" or opening[0] == "[" or (file.suffix == ".json" and opening[-1] != "}"):
        whole = _parse("".join(file.all_lines(encoding)), file.where, whole=True)
        found = _numbered(whole, file.where) if isinstance(whole, list) else iter([(file.where, whole)])
    else:
        found = ((where, _parse(line, where)) for where, line in chain([first], lines))
    for place, value in found:
        wrapped = _wrapped(value)
        for where, record in [(place, value)] if wrapped is None else _numbered(wrapped, place):
            if not isinstance(record, dict):
                raise ValueError(f"{where}: a record should be a JSON object, not {str(record)[:40]!r}")
            yield where, record


def _numbered(records: list, where: str) -> Iterator[tuple[str, Any]]:
    return ((f"{where}, record {number}", record) for number, record in enumerate(records, 1))


def _wrapped(value: Any) -> list | None:
    """The records in an answer such as `{"meta": ..., "results": [...]}`."""
    if not isinstance(value, dict) or value.keys() & {"id", "paper_id", "text"}:
        return None
    return next((value[key] for key in WRAPPERS if isinstance(value.get(key), list)), None)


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
    except (AttributeError, IndexError, KeyError, TypeError, json.JSONDecodeError) as error:
        raise ValueError(f"{where}: broken {kind} record ({type(error).__name__}: {error})") from error
