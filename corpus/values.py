"""Tidy the values of a record, as people, spreadsheets and data frames write them."""

import ast
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from numbers import Real
from typing import Any
from urllib.parse import unquote

MISSING = frozenset(["", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "none", "null", "\\n", "<na>"])
UNDATED = MISSING | {"0", "n.d.", "nd", "unknown", "in press", "forthcoming", "to appear"}
YEAR = re.compile(r"(?<![\d.])[12]\d{3}(?!\d)|(?<=\d\.)[12]\d{3}$")
GROUPED_YEAR = re.compile(r"^([12])[,.'’\s](\d{3})(?=([.,]0+)?$)")
DOI = re.compile(r"(?<![\d.])10\.\d{4,9}/[^\s\"]+")
QUOTED_OR_BARE = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\d++)"""
LIST_LITERAL = re.compile(rf"\[\s*+(?:{QUOTED_OR_BARE}\s*+,?\s*+)*+\]")


def text(value: Any) -> str | None:
    """A cell as text. A whole number that a spreadsheet stored as `12.0` is "12"."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return None if value != value else str(int(value) if value.is_integer() else value)
    if isinstance(value, Real | date):
        return str(value)
    if isinstance(value, Iterable):
        raise ValueError(f"should be text, not a {type(value).__name__}")
    return str(value)


def name(value: Any) -> str | None:
    """A short text on one line, or None if it is blank."""
    return " ".join((text(value) or "").split()) or None


def identifier(value: Any) -> str | None:
    return (text(value) or "").strip() or None


def year(value: Any) -> int | None:
    """The year in `2010`, `2010.0`, `"2,010"`, `"2010-05-01"` or `"May 2010"`."""
    written = name(value)
    if written is None or written.lower() in UNDATED:
        return None
    found = YEAR.search(GROUPED_YEAR.sub(r"\1\2", written))
    if not found:
        raise ValueError(f"should have four digits, but is {written[:40]!r}")
    return int(found[0])


def doi(value: Any) -> str | None:
    """The DOI within a text or URL, in lower case."""
    found = DOI.search(unquote(text(value) or ""))
    return found[0].rstrip(".,;]").lower() if found else None


def items(value: Any) -> tuple[str, ...]:
    """A list, or a text that holds one: `a; b`, `a|b`, one a line, or `['a', 'b']`."""
    if isinstance(value, Mapping):
        raise ValueError("should be a list, not a mapping")
    if isinstance(value, str):
        value = _split(value.strip())
    elif not isinstance(value, Iterable):
        value = [value]
    return tuple(item for item in map(identifier, value) if item)


def _split(cell: str) -> list:
    if cell.lower() in MISSING:
        return []
    if LIST_LITERAL.fullmatch(cell):
        return [item if item.isdigit() else _unquote(item) for item in re.findall(QUOTED_OR_BARE, cell)]
    # Older DOIs hold a semicolon, as in "...3.0.CO;2-X".
    return re.split(r"(?<!\.[Cc][Oo]);|[|\r\n]", cell)


def _unquote(literal: str) -> str:
    try:
        return ast.literal_eval(literal)
    except SyntaxError:
        return literal[1:-1]


def authors(value: Any) -> tuple[str, ...]:
    """Like `items`, and a single text is also split at BibTeX's "and"."""
    if isinstance(value, str) and not value.startswith("["):
        value = value.replace(" and ", ";").replace(" & ", ";")
    return tuple(" ".join(author.split()) for author in items(value))


FIELDS: dict[str, Callable[[Any], Any]] = {
    "id": identifier,
    "text": text,
    "title": name,
    "authors": authors,
    "year": year,
    "venue": name,
    "label": name,
    "cites": items,
    "doi": doi,
}
