"""Tokens with their topics summed out. Tokens that read the same items are then one, with a count."""

from collections.abc import Collection
from math import prod
from typing import NamedTuple, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from citezoo.inference.gibbs.simd import row
from citezoo.inference.structure import Arrays, Group, Structure

VALUES_PER_TILE, TOKENS_PER_CALL = 2**15, 2**15
UNWANTED = np.zeros((0, 0))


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


def expected_counts(
    groups: list[Distinct], tables: Arrays, wanted: Collection[str] | None = None
) -> tuple[Arrays, float]:
    """The expected counts of the `wanted` tables, or of all, as items × topics, and the log-likelihood."""
    counts = {name: np.zeros(tables[name].shape) for name in (tables if wanted is None else wanted)}
    log_likelihood = 0.0
    for group in groups:
        read = tuple(np.require(tables[name], np.float64, ["C", "W"]) for name in group.tables)
        written = tuple(counts.get(name, UNWANTED) for name in group.tables)
        items, weights = np.ascontiguousarray(group.items), np.ones(read[0].shape[1])
        for first in range(0, len(group.counts), TOKENS_PER_CALL):
            repeats = group.counts[first : first + TOKENS_PER_CALL]
            totals = np.empty(len(repeats))
            _share_out(read, written, items, first, repeats, weights, totals)
            with np.errstate(divide="ignore"):
                log_likelihood += np.sum(repeats * np.log(totals))
    return counts, log_likelihood


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy", _nrt=False)
def _share_out(
    tables: tuple,
    counts: tuple,
    items: NDArray,
    first: int,
    repeats: NDArray,
    weights: NDArray,
    totals: NDArray,
) -> None:
    """Add each token's posterior over topics to the rows that it reads. `totals` gets its likelihood."""
    for token in range(len(repeats)):
        at, topics = first + token, len(weights)
        # The product of two rows is the token's weights, whatever the number of its tables.
        left, right = row(tables[0], items[0, at]), row(weights, 0)
        for slot in range(1, len(tables)):
            if slot > 1:
                for topic in range(topics):
                    weights[topic] = left[topic] * right[topic]
                left = row(weights, 0)
            right = row(tables[slot], items[slot, at])
        total = 0.0
        for topic in range(topics):
            total += left[topic] * right[topic]
        totals[token], scale = total, repeats[token] / total if total > 0 else 0.0
        for slot in range(len(tables)):
            if len(counts[slot]):
                cells = row(counts[slot], items[slot, at])
                for topic in range(topics):
                    cells[topic] += scale * left[topic] * right[topic]
