"""Free a young chain from a trap that moves of single tokens cannot leave.

In the trap two topics share one theme, while a third covers two. The cure merges the twins and cuts the
third in half. It is tried at a few early sweeps of the warm-up, and never between draws.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import xlogy

from citezoo.inference.runs.alignment import NEARLY_EMPTY
from citezoo.inference.seeding import seeds
from citezoo.inference.structure import DOC_TOPICS, TOPIC_WORDS, Structure

REPAIR_SWEEPS = frozenset({15, 30, 45, 65, 90, 120, 160})
# Large corpora have many modes of about one height, and no trap worth the search.
MOST_TOKENS, MOST_TOPICS = 200_000, 64
TWINS = 0.7
"""The Bhattacharyya overlap of their words, or of their documents, that makes two topics twins."""
CLEAN_CUT = 0.15
"""The least that a cut must gain, in nats a token."""
LEAST_GAIN = 100.0
"""In nats. No chain near its limit is this far below a neighbour."""
POWER_STEPS = 30


def can_repair(structure: Structure) -> bool:
    """Whether the model is small enough, and has topics of words that no prior tells apart."""
    priors = [table.concentration for table in structure.tables.values() if not table.is_mixture]
    return (
        {DOC_TOPICS, TOPIC_WORDS} <= structure.tables.keys()
        and LEAST_GAIN < structure.tokens <= MOST_TOKENS
        and 3 <= structure.topics <= MOST_TOPICS
        and all(prior is None or prior.shape[1] == 1 for prior in priors)
        and not seeds(structure)
    )


def find_twins(counts: Callable[[str], csr_array]) -> tuple[int, int] | None:
    """A topic to keep and one to free. They share their words or documents, or the second is unused."""
    tables = [counts(name).astype(np.float32).toarray() for name in (DOC_TOPICS, TOPIC_WORDS)]
    roots = [np.sqrt(table / np.maximum(table.sum(axis=0), 1)) for table in tables]
    overlap = np.maximum(*(root.T @ root for root in roots))
    np.fill_diagonal(overlap, -1)
    sizes = tables[0].sum(axis=0)
    if overlap.max() > TWINS:
        return divmod(int(overlap.argmax()), len(sizes))
    if sizes.min() < NEARLY_EMPTY * sizes.mean():
        return int(overlap[sizes.argmin()].argmax()), int(sizes.argmin())
    return None


def merge_and_split(
    structure: Structure, topics: NDArray, twins: tuple[int, int], rng: np.random.Generator
) -> NDArray | None:
    """The topics, in the model's order, with the twins merged and the best clean cut made, if any."""
    documents, words = (_items(structure, name) for name in (DOC_TOPICS, TOPIC_WORDS))
    shape = structure.tables[DOC_TOPICS].items, structure.tables[TOPIC_WORDS].items
    keep, freed = twins
    topics = np.where(topics == freed, keep, topics).astype(topics.dtype)
    most, moved = LEAST_GAIN, None
    for topic in set(range(structure.topics)) - {freed}:
        members = np.flatnonzero(topics == topic)
        document, word = documents[members], words[members]
        both = (document >= 0) & (word >= 0)
        counts = csr_array((np.ones(both.sum()), (document[both], word[both])), shape)
        document_side, word_side, gain = _cut(counts, rng)
        if gain > CLEAN_CUT and gain * both.sum() > most:
            most, moved = (
                gain * both.sum(),
                members[np.where(word >= 0, word_side[word], document_side[document])],
            )
    if moved is None:
        return None
    topics[moved] = freed
    return topics


def _cut(counts: csr_array, rng: np.random.Generator) -> tuple[NDArray, NDArray, float]:
    """A side for each document and each word, by correspondence analysis, and what the cut gains a token."""
    lengths, frequencies, transposed = counts.sum(axis=1), counts.sum(axis=0), counts.T
    score = rng.standard_normal(len(frequencies))
    for _ in range(POWER_STEPS):
        score = transposed @ (counts @ score / np.maximum(lengths, 1)) / np.maximum(frequencies, 1)
        score -= frequencies @ score / max(frequencies.sum(), 1)
    sides = np.column_stack([score > 0, score <= 0])
    by_document = counts @ sides
    gain = _entropy(by_document.sum(axis=0, keepdims=True)) - _entropy(by_document)
    return by_document[:, 0] > by_document[:, 1], sides[:, 0], gain


def _entropy(counts: NDArray) -> float:
    """Of the column, given the row."""
    rows = counts.sum(axis=1)
    return float(xlogy(rows, rows).sum() - xlogy(counts, counts).sum()) / max(rows.sum(), 1)


def _items(structure: Structure, table: str) -> NDArray:
    """What each token reads from the table, or -1."""
    read = [(group.items(table), len(group)) for group in structure.groups]
    return np.concatenate([np.full(size, -1) if items is None else items for items, size in read])
