"""The inner loop: draw a new topic for every token of one task. All conjugate models share it.

A token's conditional is a product of rows. LDA's is (n_dk + α)(n_wk + β) / (n_k + Vβ): one row for
its document, one for its word, and one *tally* that all tokens share. A context token has one more
row and one more tally.

One draw is a long chain of dependent instructions, so a core sits idle between them. Tokens
therefore come in small batches that have no row in common, and go through each stage together.
They still share the tallies. So a window of batches proposes with the tallies of the tokens outside
that window, and a Metropolis step against the true tallies, which almost always accepts, makes
each draw exact.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import float32, int64, njit, typeof, uint64
from numpy.typing import NDArray

from citezoo.inference.gibbs.simd import (
    WIDTH,
    aligned_zeros,
    draw,
    either,
    floats,
    keep_rolled,
    load,
    lowest_bit,
    prefetch,
    row,
    rows,
    splat,
    store,
    uniforms,
)

MAX_BATCH = 8
# How many tokens ahead a row is fetched. A document's is in the second-level cache, and a word's beyond it.
SOON, LATER = 2, 6
# Those of the core models are compiled together, so that a second fit need not wait.
CORE_SHAPES = ((2, 2, 1), (2, 2, 3), (3, 3, 2))

inlined = njit(forceinline=True, error_model="numpy", _nrt=False)


class Weights(NamedTuple):
    """Every table's rows, stacked, with topics across and zeros as padding."""

    values: NDArray[np.float32]
    """Count plus prior, or the probability itself for a table that is held."""
    priors: NDArray[np.float32]
    prior_of: NDArray[np.int32]
    """The row of `priors` that belongs to each row of `values`."""
    tallies: NDArray[np.int32]
    tally_priors: NDArray[np.float32]


class Task(NamedTuple):
    """Tokens that read the same tables and tallies, in batches."""

    rows: NDArray[np.int32]
    """Each token's rows of `Weights.values`. The first `collapsed` follow the token; the rest are held."""
    collapsed: int
    batch_sizes: NDArray[np.uint8]
    window: int
    """The number of batches that share a proposal."""
    tallies: NDArray[np.int32]
    powers: NDArray[np.int32]
    """Whether each tally divides the conditional (-1), multiplies it (1) or only counts (0)."""


def new_scratch(width: int) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Working memory for one thread's calls of `sweep`."""
    return aligned_zeros(4, width, np.float32), aligned_zeros(2, width, np.int32)


def sweep(weights: Weights, task: Task, topics: NDArray, scale: NDArray, seed: int, scratch: Any) -> None:
    """Redraw `topics` in place. `scale` multiplies every token's conditional."""
    arguments = weights, task, topics, scale, seed, scratch
    if not _sweep.overloads:
        for sizes in CORE_SHAPES:
            _sweep.compile(tuple(map(typeof, (*arguments, _shape(*sizes)))))
    _sweep(*arguments, _shape(task.rows.shape[1], task.collapsed, len(task.tallies)))


def _shape(rows: int, collapsed: int, tallies: int) -> tuple:
    """A tuple's length is part of its type, so each kind of token gets the loop with its slots unrolled."""
    return (0,) * rows, (0,) * collapsed, (0,) * tallies


@inlined
def _count(weights: Weights, items: Any, collapsed: tuple, topic: int, change: int) -> None:
    """Change a token's counts. Rounding recovers the integer, so no error builds up."""
    for slot in range(len(collapsed)):
        values = row(weights.values, items[slot])
        prior = row(weights.priors, row(weights.prior_of, 0)[items[slot]])[topic]
        values[topic] = (np.rint(values[topic] - prior) + float32(change)) + prior


@inlined
def _tally_outside(weights: Weights, task: Task, topics: Any, size: int, inside: Any, factor: Any) -> None:
    """Set `factor` to the product of the tallies, leaving out `topics[:size]`."""
    width = weights.values.shape[1]
    for topic in range(width):
        inside[topic] = 0
    for token in range(size):
        inside[topics[token]] += 1
    for start in range(0, width, WIDTH):
        product = splat(1)
        for slot, tally in enumerate(task.tallies):
            keep_rolled()
            outside = floats(load(row(weights.tallies, tally), start) - load(inside, start))
            outside = outside + load(row(weights.tally_priors, tally), start)
            if task.powers[slot]:
                product = product * outside if task.powers[slot] > 0 else product / outside
        store(factor, start, product)


@inlined
def _accumulate(weights: Weights, task: Task, token: int, slots: tuple, factor: Any, running: Any) -> Any:
    """Set `running` to the lane-by-lane running sums of a token's proposal, and return the last of them."""
    own, sums, start = rows(weights.values, row(task.rows, token), slots), splat(0), 0
    soon = later = factor
    if len(slots) and token + LATER < len(task.rows):
        soon = row(weights.values, row(task.rows, token)[SOON * len(slots)])
        later = row(weights.values, row(task.rows, token)[(LATER + 1) * len(slots) - 1])
    while True:
        keep_rolled()
        prefetch(soon, start)
        prefetch(later, start)
        product = load(factor, start)
        for slot in range(len(own)):
            product = product * load(own[slot], start)
        sums = sums + product
        store(running, start, sums)
        start += WIDTH
        if start == weights.values.shape[1]:
            return sums


@inlined
def search_lane(running: Any, lane: int, width: int, uniform: Any) -> int:
    """Choose among the topics of one lane, by bisection. A topic of weight zero is never chosen."""
    point, topic, left = uniform * running[width - WIDTH + lane], lane, width // WIDTH
    while left > 1:
        keep_rolled()
        middle = topic + left // 2 * WIDTH
        topic, left = either(running[middle - WIDTH] <= point, middle, topic), left - left // 2
    return topic


@inlined
def _accept(tallies: tuple, old: int, new: int, against: Any, toward: Any) -> int:
    """Move the tallies to `new`, or keep them at `old`. The odds are the Metropolis test without them."""
    counts, priors, powers = tallies
    for slot in range(len(counts)):
        counts[slot][old] -= 1
        at_old = float32(counts[slot][old]) + priors[slot][old]
        at_new = float32(counts[slot][new]) + priors[slot][new]
        if powers[slot] < 0:
            against, toward = against * at_new, toward * at_old
        elif powers[slot] > 0:
            against, toward = against * at_old, toward * at_new
    topic = new if against <= toward else old
    for slot in range(len(counts)):
        counts[slot][topic] += 1
    return topic


@njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
def _sweep(
    weights: Weights, task: Task, topics: NDArray, scale: NDArray, seed: int, scratch: Any, shape: tuple
) -> None:
    (reals, integers), (slots, collapsed, tallied) = scratch, shape
    stale, factor, running, random = row(reals, 0), row(reals, 1), row(reals, 2), row(reals, 3)
    inside, proposals, read = row(integers, 0), row(integers, 1), row(task.tallies, 0)
    tallies = (
        rows(weights.tallies, read, tallied),
        rows(weights.tally_priors, read, tallied),
        row(task.powers, 0),
    )

    width, state, first = weights.values.shape[1], uint64(seed), 0
    for window in range(0, len(task.batch_sizes), task.window):
        sizes, batches = row(task.batch_sizes, window), min(task.window, len(task.batch_sizes) - window)
        tokens = 0
        for batch in range(batches):
            tokens += int64(sizes[batch])
        _tally_outside(weights, task, row(topics, first), tokens, inside, stale)
        for start in range(0, width, WIDTH):
            keep_rolled()
            store(factor, start, load(stale, start) * load(row(scale, 0), start))

        for batch in range(batches):
            size, current = int64(sizes[batch]), row(topics, first)
            state, numbers = uniforms(state)
            store(random, 0, numbers)
            for token in range(size):
                keep_rolled()
                _count(weights, row(task.rows, first + token), collapsed, int64(current[token]), -1)
            for token in range(size):
                keep_rolled()
                lanes = draw(_accumulate(weights, task, first + token, slots, factor, running), random[token])
                if lanes:
                    proposals[token] = search_lane(
                        running, lowest_bit(lanes), width, random[MAX_BATCH + token]
                    )
                else:  # rounding chose no lane, so the token stays
                    proposals[token] = current[token]
            for token in range(size):
                keep_rolled()
                old, new = int64(current[token]), int64(proposals[token])
                new = _accept(tallies, old, new, random[2 * MAX_BATCH + token] * stale[new], stale[old])
                current[token] = new
                _count(weights, row(task.rows, first + token), collapsed, new, 1)
            first += size
