"""Tokens with their topics summed out. Tokens that read the same items are then one, with a count."""

from math import prod
from typing import NamedTuple, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from citezoo.inference.structure import Arrays, Group, Structure

VALUES_PER_TILE = 2**15


class Distinct(NamedTuple):
    """The distinct tokens of a group, such as its (document, word) pairs."""

    tables: tuple[str, ...]
    """The mixture, then the emissions."""
    items: NDArray[np.int32]
    """What each reads, as tables × tokens."""
    counts: NDArray[np.float64]

    @classmethod
    def of(cls, group: Group, structure: Structure) -> Self:
        tables = tuple(lookup.table for lookup in group.lookups)
        sizes = [structure.tables[name].items for name in tables]
        items: tuple[NDArray, ...] = tuple(lookup.item for lookup in group.lookups)
        counts: NDArray = np.ones(len(group)) if group.weights is None else group.weights
        if prod(sizes) <= np.iinfo(np.int64).max:
            keys = np.ravel_multi_index(items, sizes)
            unique, repeats = np.unique(keys, return_counts=True)
            counts = repeats if group.weights is None else np.bincount(unique.searchsorted(keys), counts)
            items = np.unravel_index(unique, sizes)
        counted = counts != 0
        return cls(tables, np.array([x[counted] for x in items], np.int32), counts[counted].astype(float))

    def tiled(self, topics: int) -> "Distinct":
        """In an order for the cache: a tile of mixtures stays there while their words go by in order."""
        tiles = self.items[0] // max(1, VALUES_PER_TILE // topics)
        order = np.argsort(tiles.astype(np.int64) << 32 | self.items[-1], kind="stable")
        return Distinct(self.tables, self.items.take(order, axis=1), self.counts[order])


def expected_counts(groups: list[Distinct], tables: Arrays) -> tuple[Arrays, float]:
    """Each table's expected counts given `tables`, all as items × topics, and the log-likelihood."""
    counts = {name: np.zeros(table.shape) for name, table in tables.items()}
    log_likelihood = 0.0
    for group in groups:
        read = tuple(np.require(tables[name], np.float64, ["C", "W"]) for name in group.tables)
        written = tuple(counts[name] for name in group.tables)
        log_likelihood += _share_out(read, written, group.items, group.counts)
    return counts, log_likelihood


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _share_out(tables: tuple, counts: tuple, items: NDArray, repeats: NDArray) -> float:
    """Add each token's posterior over the topics to the rows that it reads."""
    topics = tables[0].shape[1]
    weights = np.empty(topics)
    log_likelihood = 0.0
    for token in range(len(repeats)):
        row = tables[0][items[0, token]]
        for topic in range(topics):
            weights[topic] = row[topic]
        for slot in range(1, len(tables)):
            row = tables[slot][items[slot, token]]
            for topic in range(topics):
                weights[topic] *= row[topic]
        total = 0.0
        for topic in range(topics):
            total += weights[topic]
        log_likelihood += repeats[token] * np.log(total)
        scale = repeats[token] / total if total > 0 else 0.0
        for slot in range(len(tables)):
            row = counts[slot][items[slot, token]]
            for topic in range(topics):
                row[topic] += scale * weights[topic]
    return log_likelihood
