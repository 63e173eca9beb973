"""Compiled passes over a table's cells. A cell holds count plus prior, so an empty one equals its prior."""

from math import lgamma

import numpy as np
from numba import njit
from numpy.typing import NDArray

from citezoo.inference.gibbs.simd import WIDTH, keep_rolled, load, lowest_bit, prefetch, row, unequal

CELLS_AHEAD = 1024

compiled = njit(cache=True, nogil=True, error_model="numpy")


@compiled
def add_tokens(counts: NDArray, rows: NDArray, slot: int, topics: NDArray, first_row: int) -> None:
    """Count each token in one of its rows. `counts` starts at `first_row`."""
    for token, topic in enumerate(topics):
        counts[rows[token, slot] - first_row, topic] += 1


@compiled
def bincount(keys: NDArray, size: int) -> NDArray[np.int32]:
    """`np.bincount`, which would first copy the keys to 64 bits."""
    counts = np.zeros(size, np.int32)
    for key in keys:
        counts[key] += 1
    return counts


@compiled
def swap_prior(values: NDArray, old: NDArray, new: NDArray) -> None:
    """Replace the prior in every cell. A prior has a row for each item, or one for all."""
    for item in range(len(values)):
        cells, before, after = values[item], old[item % len(old)], new[item % len(new)]
        for topic in range(len(cells)):
            cells[topic] = np.rint(cells[topic] - before[topic]) + after[topic]


@compiled
def sparse_counts(values: NDArray, priors: NDArray, limit: int) -> tuple[NDArray, NDArray, NDArray]:
    """The counts in compressed sparse row form. There are at most `limit` that are not zero."""
    counts, topics = np.empty(limit, np.int32), np.empty(limit + 1, np.int32)
    starts, found = np.zeros(len(values) + 1, np.int32), 0
    for item in range(len(values)):
        cells, prior = row(values, item), row(priors, item if len(priors) > 1 else 0)
        for start in range(0, values.shape[1], WIDTH):
            prefetch(cells, start + CELLS_AHEAD)
            occupied, more = unequal(load(cells, start), load(prior, start)), True
            while more:
                for _ in range(2):  # without a branch, which could not be predicted
                    row(topics, found)[0] = start + lowest_bit(occupied)
                    found += occupied != 0
                    occupied &= occupied - 1
                more = occupied != 0
        for at in range(starts[item], found):
            keep_rolled()
            topic = row(topics, at)[0]
            row(counts, at)[0] = np.rint(cells[topic] - prior[topic])
        starts[item + 1] = found
    return counts[:found].copy(), topics[:found].copy(), starts


@compiled
def log_rising(counts: NDArray, topics: NDArray, starts: NDArray, priors: NDArray) -> float:
    """The sum over sparse counts of log Γ(prior + count) − log Γ(prior), for priors of any shape."""
    total = 0.0
    if len(priors) == 1:
        # Most counts are small, so count how often each occurs and pay for few logarithms.
        small = np.zeros((16 if priors.shape[1] > 1 else 256, priors.shape[1]), np.int64)
        for cell, count in enumerate(counts):
            column = topics[cell] if priors.shape[1] > 1 else 0
            if count < len(small):
                small[count, column] += 1
            else:
                total += lgamma(priors[0, column] + count) - lgamma(priors[0, column])
        for column, prior in enumerate(priors[0]):
            rising = 0.0
            for count in range(1, len(small)):
                rising += np.log(prior + (count - 1))
                total += small[count, column] * rising
        return total
    for item in range(len(priors)):
        for cell in range(starts[item], starts[item + 1]):
            prior = priors[item, topics[cell] if priors.shape[1] > 1 else 0]
            total += lgamma(prior + counts[cell]) - lgamma(prior)
    return total
