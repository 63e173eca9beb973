"""What a sample of documents looks like to a model. A predictive check asks the posterior to match it."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from citezoo.inference.gibbs.batches import gather
from citezoo.inference.gibbs.cells import bincount
from citezoo.inference.structure import DOC_TOPICS, TOPIC_WORDS, Structure

MOST_DOCUMENTS, MOST_TOKENS = 500, 60_000


class Footprint(NamedTuple):
    """Of the tokens that read one table, such as the words or the citations."""

    rows: NDArray
    """The documents."""
    lengths: NDArray
    """How many of these tokens each has."""
    usage: NDArray
    """How many tokens of any kind each has."""
    total: int
    """How many tokens of the whole model read the table."""
    distinct: NDArray
    """How many different items each document holds."""
    spread: NDArray
    """At index n, how many items stand in exactly n of the documents."""

    @classmethod
    def from_plain(cls, plain: list[Any]) -> Self:
        return cls._make(np.array(field) if isinstance(field, list) else field for field in plain)


def measure(document: NDArray, item: NDArray, documents: int) -> tuple[NDArray, NDArray]:
    """`Footprint.distinct` and `Footprint.spread` of these tokens."""
    pairs = np.sort(item.astype(np.int64) * documents + document)
    item, document = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], documents)
    holders = np.bincount(item)
    return np.bincount(document, minlength=documents), np.bincount(
        holders[holders > 0], minlength=documents + 1
    )


def take_footprints(structure: Structure) -> dict[str, Footprint]:
    """One for each table that the documents' own tokens read. A pool of cited text belongs to no document."""
    tokens: dict[str, list[tuple[NDArray, NDArray]]] = {}
    for group in structure.groups:
        if group.mixture.table == DOC_TOPICS and len(group):
            for emission in group.emissions:
                tokens.setdefault(emission.table, []).append((group.mixture.item, emission.item))
    if tokens:
        usage = structure.usage(DOC_TOPICS)
    elif structure.corpus and TOPIC_WORDS in structure.tables:  # the tokens reach their topics another way
        words, usage = structure.corpus.tokens(), structure.corpus.lengths
        tokens = {TOPIC_WORDS: [(words.document, words.word)]}
    footprints = {}
    for table, parts in tokens.items():
        lengths = np.sum([bincount(document, len(usage)) for document, _ in parts], axis=0)
        if len(rows := _choose_rows(lengths)):
            is_chosen = np.isin(np.arange(len(usage)), rows)
            chosen = (np.flatnonzero(gather(is_chosen, document)) for document, _ in parts)
            document, item = np.hstack([(x[own], y[own]) for (x, y), own in zip(parts, chosen, strict=True)])
            total = int(structure.usage(table).sum())
            measured = measure((np.cumsum(is_chosen) - 1)[document], item, len(rows))
            footprints[table] = Footprint(
                rows, lengths[rows], usage[rows], total or int(lengths.sum()), *measured
            )
    return footprints


def _choose_rows(lengths: NDArray) -> NDArray:
    fitting = np.flatnonzero((lengths > 0) & (lengths <= MOST_TOKENS // 4))
    rows = np.random.default_rng(0).permutation(fitting)[:MOST_DOCUMENTS]
    return np.sort(rows[np.cumsum(lengths[rows]) <= MOST_TOKENS])
