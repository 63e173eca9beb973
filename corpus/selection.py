"""Smaller corpora from a larger one: fewer words, fewer links or fewer documents."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from citezoo.corpus.validation import PER_DOCUMENT, whole_numbers

if TYPE_CHECKING:
    from citezoo.corpus.corpus import Corpus


def count_words(corpus: Corpus, dtype: type = np.int32) -> csr_array:
    """The documents × vocabulary matrix of counts."""
    offsets = corpus.offsets.astype(np.int32 if len(corpus.words) < 2**31 else np.int64)
    shape = len(corpus), len(corpus.vocabulary)
    words = np.array(corpus.words)
    for start, stop in pairwise(offsets.tolist()):
        words[start:stop].sort()  # many times as fast as SciPy's sort
    counts = csr_array((np.ones(len(words), dtype), words, offsets), shape)
    counts.sum_duplicates()
    return counts


def limit_vocabulary(corpus: Corpus) -> Corpus:
    """Drop the words outside the recipe's frequency limits, and those that no document has."""
    recipe = corpus.recipe
    spread = np.bincount(count_words(corpus, np.bool_).indices, minlength=len(corpus.vocabulary))
    rare, common = spread < (recipe.min_documents or 1), spread > recipe.max_share * len(corpus)
    kept = np.flatnonzero(~rare & ~common)
    if recipe.max_words:
        kept = np.sort(kept[np.argsort(-spread[kept], kind="stable")[: recipe.max_words]])
    number = np.full(len(spread), -1, np.int32)
    number[kept] = np.arange(len(kept))

    words = number[corpus.words]
    dropped = np.flatnonzero(words < 0)
    offsets = corpus.offsets - np.searchsorted(dropped, corpus.offsets)
    link, position = corpus.mentions.T
    citing = corpus.links[link, 0]
    at = corpus.offsets[citing] + position
    losses = {
        "rare words": int(np.count_nonzero(spread[~common])) - len(kept),
        "common words": int(common.sum()),
        "tokens of rare or common words": len(dropped),
    }
    return replace(
        corpus,
        vocabulary=tuple(corpus.vocabulary[word] for word in kept),
        words=words[words >= 0],
        offsets=offsets,
        mentions=np.column_stack([link, at - np.searchsorted(dropped, at) - offsets[citing]]),
        left_out=Counter(corpus.left_out) + Counter(losses),
    )


def without_links(corpus: Corpus, hidden: ArrayLike) -> Corpus:
    mask = np.asarray(hidden)
    if mask.shape != (len(corpus.links),) or (mask.size and mask.dtype != bool):
        raise ValueError(f"give True or False for each of the {len(corpus.links)} links")
    kept = ~mask.astype(bool)
    link, position = corpus.mentions[kept[corpus.mentions[:, 0]]].T
    mentions = np.column_stack([np.cumsum(kept)[link] - 1, position])
    return replace(corpus, links=corpus.links[kept], mentions=mentions)


def subset(corpus: Corpus, chosen: ArrayLike) -> Corpus:
    rows = _rows(chosen, len(corpus))
    number = np.full(len(corpus), -1, np.int32)
    number[rows] = np.arange(len(rows))
    inside = without_links(corpus, (number[corpus.links] < 0).any(axis=1))
    texts = [corpus.words[corpus.offsets[row] : corpus.offsets[row + 1]] for row in rows]
    columns: dict = {name: tuple(getattr(corpus, name)[row] for row in rows) for name in PER_DOCUMENT}
    losses = {
        "documents outside the subset": len(corpus) - len(rows),
        "links outside the subset": len(corpus.links) - len(inside.links),
    }
    smaller = replace(
        inside,
        words=np.concatenate(texts),
        offsets=np.cumsum([0, *map(len, texts)]),
        links=number[inside.links],
        left_out=Counter(corpus.left_out) + Counter(losses),
        **columns,
    )
    return limit_vocabulary(smaller)


def _rows(chosen: ArrayLike, documents: int) -> NDArray:
    rows = np.asarray(chosen)
    if rows.dtype == bool and rows.shape == (documents,):
        rows = np.flatnonzero(rows)
    rows = whole_numbers(rows, "rows", below=documents)
    if not len(rows) or len(np.unique(rows)) < len(rows):
        raise ValueError("a subset needs one or more rows, none of them twice")
    return rows
