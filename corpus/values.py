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
CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff]")
COMPACT_DATE = re.compile(r"^([12]\d{3})[01]\d[0-3]\d$")
NOTICE = re.compile(r"\[No abstract available\]|(?:Copyright:? )?(?:©|\([Cc]\) (?=[12]\d{3})).{0,600}$")
# "Och, F.J., Ney, H." or "Och F.J., Ney H.": after initials, a comma ends a name.
AFTER_INITIALS = re.compile(r"(?<=[A-Z]\.),\s+(?!Jr|Sr|II)")
PARTICLE = re.compile(r"(?:van|von|de[lnr]?|d[aiu]|dos|l[ae]|te[nr]|al|el|st\.?) ", re.IGNORECASE)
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
    return " ".join(CONTROL.sub("", text(value) or "").split()) or None


def number(value: Any) -> str | None:
    """A volume or a page, which may hold letters, and which a spreadsheet may have saved as "12.0"."""
    return re.sub(r"^(\d+)\.0+$", r"\1", name(value) or "") or None


def identifier(value: Any) -> str | None:
    return (text(value) or "").strip() or None


def year(value: Any) -> int | None:
    """The year in `2010`, `2010.0`, `"2,010"`, `"2010-05-01"` or `"May 2010"`."""
    written = name(value)
    if written is None or written.lower() in UNDATED:
        return None
    found = YEAR.search(COMPACT_DATE.sub(r"\1", GROUPED_YEAR.sub(r"\1\2", written)))
    if not found:
        raise ValueError(f"should have four digits, but is {written[:40]!r}")
    return int(found[0])


def any_year(value: Any) -> int | None:
    """Like `year`, for a field that a machine has extracted and that may hold anything."""
    try:
        return year(value)
    except ValueError:
        return None


def abstract(value: str | None) -> str:
    """An exported abstract without the publisher's notice at its end."""
    return NOTICE.sub("", value or "")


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
    listed = (_described(item) if isinstance(item, Mapping) else item for item in value)
    return tuple(item for item in map(identifier, listed) if item)


def _described(record: Mapping) -> Any:
    """A person or a cited work that is given as a record of its own."""
    if family := record.get("last") or record.get("family"):
        return ", ".join(filter(None, map(text, [family, record.get("first") or record.get("given")])))
    keys = ("name", "id", "paperId", "doi", "DOI", "title", "first")
    if not any(key in record for key in keys):
        raise ValueError(f"should hold texts, or records with one of the keys {', '.join(keys[:-1])}")
    return next((record[key] for key in keys if record.get(key) not in (None, "")), None)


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
    """Like `items`, and a single text is also split at BibTeX's "and" and at commas between whole names."""
    if isinstance(value, str) and not value.startswith("["):
        names = items(re.sub(r",? (?:and|&) ", ";", value))
        value = names if re.search("[;|\n]", value) else [name for run in names for name in _at_commas(run)]
    return tuple(" ".join(author.split()) for author in items(value))


def _at_commas(run: str) -> list[str]:
    parts = [part.strip() for part in run.split(",")]
    # "Van Durme, Benjamin D." has two words on each side too.
    is_inverted = len(parts) == 2 and (
        PARTICLE.match(run) or re.search(r" [A-Z]\.?$|^[A-Z]\. ?[A-Z]\.$", parts[1])
    )
    return parts if all(" " in part for part in parts) and not is_inverted else AFTER_INITIALS.split(run)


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
    "volume": number,
    "page": number,
}
