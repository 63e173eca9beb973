"""What the HTML, Markdown, reST and LaTeX parsers deliver."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from citezoo.corpus.document import Piece


@dataclass
class Page:
    pieces: list[Piece] = field(default_factory=list)
    """Prose, and for each anchor a reference whose id is its target as written."""
    fields: dict[str, Any] = field(default_factory=dict)
    """Metadata under the page's own names, such as `title` and `date`."""
    base: str = ""
    canonical: str = ""
    navigation: int = 0
    """How many links stood in menus, and were left out."""
    labels: list[str] = field(default_factory=list)
    """Names by which other pages may point to this one."""


@contextmanager
def located(where: str) -> Iterator[None]:
    """Put the file's name before a parser's complaint."""
    try:
        yield
    except RecursionError:
        raise ValueError(f"{where}: the markup is nested too deeply") from None
    except ValueError as error:
        raise ValueError(error if str(error).startswith(where) else f"{where}: {error}") from error
