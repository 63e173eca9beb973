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
from numba import float32, int32, int64, njit, uint64
from numpy.typing import NDArray

from citezoo.inference.gibbs.simd import (
    WIDTH,
    aligned_zeros,
    draw,
    floats,
    load,
    lowest_bit,
    prefetch,
    row,
    splat,
    store,
)

MAX_BATCH = 8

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
    return aligned_zeros(MAX_BATCH + 3, width, np.float32), aligned_zeros(2, width, np.int32)


@inlined
def uniforms(seed: Any) -> Any:
    """Advance SplitMix64, and cut two uniform floats from its output."""
    seed += uint64(0x9E3779B97F4A7C15)
    bits = (seed ^ (seed >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    first, second = int32(bits >> uint64(40)), int32((bits >> uint64(16)) & uint64(0xFFFFFF))
    return seed, float32(first) * float32(2.0**-24), float32(second) * float32(2.0**-24)


@inlined
def _count(weights: Weights, rows: Any, collapsed: int, topic: int, change: int) -> None:
    """Change a token's counts. Rounding recovers the integer, so no error builds up."""
    for slot in range(collapsed):
        values = row(weights.values, rows[slot])
        prior = row(weights.priors, row(weights.prior_of, 0)[rows[slot]])[topic]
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
            outside = floats(load(row(weights.tallies, tally), start) - load(inside, start))
            outside = outside + load(row(weights.tally_priors, tally), start)
            if task.powers[slot]:
                product = product * outside if task.powers[slot] > 0 else product / outside
        store(factor, start, product)


@inlined
def _accumulate(weights: Weights, task: Task, token: int, slots: int, factor: Any, running: Any) -> None:
    """Set `running` to the lane-by-lane running sums of a token's unnormalised proposal."""
    rows, sums = row(task.rows, token), splat(0)
    # The next document's row is in the second-level cache. A coming word's may be in main memory.
    soon = later = factor
    if slots and token + MAX_BATCH < len(task.rows):
        soon = row(weights.values, rows[slots])
        later = row(weights.values, rows[slots * MAX_BATCH + slots - 1])
    for start in range(0, weights.values.shape[1], WIDTH):
        prefetch(soon, start)
        prefetch(later, start)
        product = load(factor, start)
        for slot in range(slots):
            product = product * load(row(weights.values, rows[slot]), start)
        sums = sums + product
        store(running, start, sums)


@inlined
def search_lane(running: Any, lane: int, last: int, uniform: Any) -> int:
    """Choose among the topics of one lane. A topic of weight zero is never chosen."""
    point, passed = uniform * running[last + lane], 0
    for start in range(0, last, WIDTH):
        passed += running[start + lane] <= point
    return lane + WIDTH * passed


@inlined
def _accept(weights: Weights, task: Task, tallies: int, old: int, new: int, odds: Any) -> int:
    """Move the tallies to `new`, or keep them at `old`. `odds` is the Metropolis test without them."""
    against, toward = odds
    for slot in range(tallies):
        tally, power = row(task.tallies, 0)[slot], row(task.powers, 0)[slot]
        counts, priors = row(weights.tallies, tally), row(weights.tally_priors, tally)
        counts[old] -= 1
        at_old, at_new = float32(counts[old]) + priors[old], float32(counts[new]) + priors[new]
        if power < 0:
            against, toward = against * at_new, toward * at_old
        elif power > 0:
            against, toward = against * at_old, toward * at_new
    topic = new if against <= toward else old
    for slot in range(tallies):
        row(weights.tallies, row(task.tallies, 0)[slot])[topic] += 1
    return topic


@inlined
def _sweep(arguments: Any, slots: int, collapsed: int, tallies: int) -> None:
    weights, task, topics, scale, seed, (reals, integers) = arguments
    width = weights.values.shape[1]
    last = width - WIDTH
    stale, factor, tests = row(reals, MAX_BATCH), row(reals, MAX_BATCH + 1), row(reals, MAX_BATCH + 2)
    inside, proposals = row(integers, 0), row(integers, 1)

    first = 0
    for window in range(0, len(task.batch_sizes), task.window):
        sizes, batches = row(task.batch_sizes, window), min(task.window, len(task.batch_sizes) - window)
        tokens = 0
        for batch in range(batches):
            tokens += int64(sizes[batch])
        _tally_outside(weights, task, row(topics, first), tokens, inside, stale)
        for start in range(0, width, WIDTH):
            store(factor, start, load(stale, start) * load(row(scale, 0), start))

        for batch in range(batches):
            size, current = int64(sizes[batch]), row(topics, first)
            for token in range(size):
                _count(weights, row(task.rows, first + token), collapsed, int64(current[token]), -1)
            for token in range(size):
                _accumulate(weights, task, first + token, slots, factor, row(reals, token))
            for token in range(size):
                seed, uniform, tests[token] = uniforms(seed)
                lanes = draw(load(row(reals, token), last), uniform)
                # If rounding chose no lane, the token stays.
                tests[token] = tests[token] if lanes else float32(np.inf)
                proposals[token] = lowest_bit(lanes) if lanes else 0
            if last:
                for token in range(size):
                    seed, uniform, _ = uniforms(seed)
                    proposals[token] = search_lane(row(reals, token), int64(proposals[token]), last, uniform)
            for token in range(size):
                old, new = int64(current[token]), int64(proposals[token])
                new = _accept(weights, task, tallies, old, new, (tests[token] * stale[new], stale[old]))
                current[token] = new
                _count(weights, row(task.rows, first + token), collapsed, new, 1)
            first += size


@njit(cache=True, nogil=True, error_model="numpy", _nrt=False)
def sweep(weights: Weights, task: Task, topics: NDArray, scale: NDArray, seed: int, scratch: Any) -> None:
    """Redraw `topics` in place. `scale` multiplies every token's conditional."""
    arguments = weights, task, topics, scale, uint64(seed), scratch
    shape = task.rows.shape[1], task.collapsed, len(task.tallies)
    # The same loop each time. Constant sizes let LLVM unroll it for the common kinds of token.
    if shape == (2, 2, 1):
        _sweep(arguments, int64(2), int64(2), int64(1))
    elif shape == (2, 2, 3):
        _sweep(arguments, int64(2), int64(2), int64(3))
    elif shape == (2, 1, 0):
        _sweep(arguments, int64(2), int64(1), int64(0))
    elif shape == (3, 3, 2):
        _sweep(arguments, int64(3), int64(3), int64(2))
    else:
        _sweep(arguments, *shape)
