"""Pandoc's citation markers: `[@a]`, `[@a; @b]`, `[see @a, p. 3]`, `[@{any id}]`, and our `[@?]`."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from citezoo.corpus.document import Piece, Reference

WANTED = Reference(("?",))
GROUP = re.compile(r"\[(?:[^\[\]@]{0,60}[\s-])?@[^\s\[\]][^\[\]]*+\]")
KEY = re.compile(r"(?<![^\s\[;,-])@(?:\{([^{}]+)\}|((?:(?![\s,]@)[^;\]])+))")


def split_markers(text: str) -> Iterator[Piece]:
    """Yield the prose of `text`, with a reference in place of each marker."""
    done = 0
    for group in GROUP.finditer(text) if "@" in text else ():
        yield text[done : group.start()]
        for braced, bare in KEY.findall(group[0]):
            yield Reference((braced,)) if braced else _reference(bare.strip(" ,"))
        done = group.end()
    yield text[done:]


def with_markers(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """The pieces, with the markers in their prose turned into references too."""
    for piece in joined(pieces):
        yield from split_markers(piece) if isinstance(piece, str) else [piece]


def joined(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Markup may split a word, as in `<b>W</b>ord`, so neighbouring prose is read as one."""
    for is_prose, run in groupby(pieces, key=lambda piece: isinstance(piece, str)):
        together = list(run)
        yield from ["".join(map(str, together))] if is_prose else together


def _reference(written: str) -> Reference:
    # In "[@a, p. 3]" the id ends at the comma, unless a document's id is all of that.
    key = re.split(r"[\s,]", written, maxsplit=1)[0]
    return Reference(tuple(dict.fromkeys([written, key])))
