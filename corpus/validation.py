"""What holds for every corpus. Compiled code trusts it, so no other way of making one skips it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from citezoo.corpus.corpus import Corpus

PER_DOCUMENT = ("ids", "titles", "authors", "years", "venues", "labels", "dois")
INT32_END = 2**31


def whole_numbers(given: Any, name: str, below: int = INT32_END, columns: int | None = None) -> NDArray:
    """`given` as a vector, or a matrix of so many columns, of whole numbers from 0 to `below` - 1."""
    row_shape = () if columns is None else (columns,)
    expected = f"{name} should be whole numbers" + (f", {columns} to a row" if columns else "")
    try:
        array = np.asarray(given if hasattr(given, "__array__") else list(given))
    except (TypeError, ValueError):
        raise ValueError(expected) from None
    if not array.size:
        return np.empty((0, *row_shape), np.int32)
    if array.dtype.kind not in "iu" or not array.ndim or array.shape[1:] != row_shape:
        raise ValueError(expected)
    for extreme in (array.min(), array.max()):
        if not 0 <= extreme < below:
            raise ValueError(f"{name} should lie between 0 and {below - 1}, but one is {extreme}")
    return array


def checked_fields(corpus: Corpus) -> dict[str, Any]:
    """The fields of `corpus` in their proper types, with the arrays read-only."""
    documents = len(corpus.ids)
    if not documents:
        raise ValueError("a corpus needs at least one document")
    if not isinstance(corpus.radius, Integral) or corpus.radius < 0:
        raise ValueError(f"radius should be a whole number of 0 or more, not {corpus.radius!r}")
    columns = {name: tuple(getattr(corpus, name)) for name in (*PER_DOCUMENT, "vocabulary")}
    columns["dois"] = columns["dois"] or (None,) * documents
    for name in PER_DOCUMENT:
        if len(columns[name]) != documents:
            raise ValueError(f"there are {documents} documents but {len(columns[name])} {name}")
    _check_distinct(columns["ids"], "id")
    _check_distinct(columns["vocabulary"], "word")
    left_out = {reason: int(count) for reason, count in corpus.left_out.items() if count}
    return columns | _arrays(corpus) | {"radius": int(corpus.radius), "left_out": left_out}


def _arrays(corpus: Corpus) -> dict[str, NDArray]:
    words = whole_numbers(corpus.words, "words", len(corpus.vocabulary))
    offsets = whole_numbers(corpus.offsets, "offsets", len(words) + 1).astype(np.int64)
    lengths = np.diff(offsets)
    if len(lengths) != len(corpus.ids) or offsets[0] or offsets[-1] != len(words) or lengths.min() < 0:
        raise ValueError("offsets should rise from 0 to the number of tokens, a step for each document")

    links = whole_numbers(corpus.links, "the rows in links", len(lengths), columns=2)
    citing, cited = links.T.astype(np.int64)
    if (citing == cited).any() or (np.diff(np.sort(citing * len(lengths) + cited)) == 0).any():
        raise ValueError("links should hold no duplicates and no self links")

    mentions = whole_numbers(corpus.mentions, "mentions", columns=2)
    row = citing[whole_numbers(mentions[:, 0], "the links in mentions", len(links))]
    for late in np.flatnonzero(mentions[:, 1] > lengths[row])[:1]:
        raise ValueError(
            f"a mention stands at position {mentions[late, 1]} of document {corpus.ids[row[late]]!r}, "
            f"which has {lengths[row[late]]} tokens"
        )
    arrays = {"words": words, "links": links, "mentions": mentions}
    return {name: _frozen(array, np.int32) for name, array in arrays.items()} | {
        "offsets": _frozen(offsets, np.int64)
    }


def _frozen(array: NDArray, dtype: type) -> NDArray:
    """A read-only array that its giver cannot change either."""
    if array.flags.writeable or array.dtype != dtype or not array.flags.c_contiguous:
        array = np.array(array, dtype, order="C")
        array.flags.writeable = False
    return array


def _check_distinct(names: Iterable[str], kind: str) -> None:
    for name, count in Counter(names).items():
        if not isinstance(name, str):
            raise ValueError(f"every {kind} should be a string, but one is {name!r}")
        if count > 1:
            raise ValueError(f"duplicate {kind} {name!r}")
