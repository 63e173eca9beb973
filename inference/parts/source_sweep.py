"""The inner loop for tokens that pick a source: the source and the topic are drawn as one block.

Drawn in turn, they would hold each other fast: a token could move only to a source that has its topic.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import float32, int64, njit, uint64
from numpy.typing import NDArray

from citezoo.inference.gibbs.simd import (
    WIDTH,
    aligned_zeros,
    draw,
    floats,
    keep_rolled,
    load,
    lowest_bit,
    prefetch,
    row,
    splat,
    store,
    uniforms,
)
from citezoo.inference.gibbs.sweep import LATER, inlined, search_lane

compiled = njit(cache=True, nogil=True, error_model="numpy", _nrt=False)


class Cells(NamedTuple):
    """All tables' rows, stacked, with zeros as padding. A cell weighs `follows` × count + prior."""

    counts: NDArray[np.int32]
    priors: NDArray[np.float32]
    """The concentration, or the probability itself for a table that is held."""
    follows: NDArray[np.float32]
    """For each row, one if its table is collapsed and zero if it is held."""


class Task(NamedTuple):
    """One group's tokens, and the sources of their documents."""

    document: NDArray[np.int32]
    emitted: NDArray[np.int32]
    """The row of each token's word."""
    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    concentration: NDArray[np.float32]
    learns: np.float32
    """One if a source gains by the tokens that picked it, and zero if all stay equally likely."""


class Sums(NamedTuple):
    """What follows from the counts, and is kept in step with them."""

    picks: NDArray[np.int32]
    """How many tokens picked each source."""
    of_rows: NDArray[np.float64]
    of_topics: NDArray[np.float64]
    """Over the rows of the table that emits."""


def new_scratch(task: Task, sums: Sums, width: int) -> NDArray[np.float32]:
    """Rows for the inverse of each topic's total, a word's likelihoods, uniforms, and the running sums."""
    scratch = aligned_zeros(3 + np.diff(task.starts).max(), width, np.float32)
    scratch[0, : len(sums.of_topics)] = 1 / sums.of_topics
    return scratch


@inlined
def _count(cells: Cells, task: Task, sums: Sums, scratch: NDArray, choice: Any, change: int) -> None:
    emitted, source, topic = choice
    mixture, follows = row(task.rows, 0)[source], row(cells.follows, 0)
    row(cells.counts, mixture)[topic] += change
    row(cells.counts, emitted)[topic] += change
    row(sums.picks, 0)[source] += change
    row(sums.of_rows, 0)[mixture] += follows[mixture] * change
    totals = row(sums.of_topics, 0)
    totals[topic] += follows[emitted] * change
    row(scratch, 0)[topic] = float32(1) / float32(totals[topic])


@inlined
def _cells(cells: Cells, item: int, start: int) -> Any:
    counts = floats(load(row(cells.counts, item), start))
    return splat(row(cells.follows, item)[0]) * counts + load(row(cells.priors, item), start)


@inlined
def _accumulate(cells: Cells, task: Task, sums: Sums, token: int, scratch: NDArray) -> tuple[int, float]:
    """Write the lane-by-lane running sums of a token's weights, source after source.

    Return their length, and the sum of the sources' own strengths.
    """
    width, starts = scratch.shape[1], row(task.starts, task.document[token])
    inverses, likelihoods, running = row(scratch, 0), row(scratch, 1), row(scratch, 3)
    coming = task.emitted[min(token + LATER, len(task.emitted) - 1)]
    for start in range(0, width, WIDTH):
        keep_rolled()
        prefetch(row(cells.counts, coming), start)
        prefetch(row(cells.priors, coming), start)
        store(likelihoods, start, _cells(cells, task.emitted[token], start) * load(inverses, start))
    lanes, written, strengths = splat(0), 0, float32(0)
    for source in range(starts[0], starts[1]):
        mixture = row(task.rows, 0)[source]
        strength = task.learns * float32(row(sums.picks, 0)[source]) + row(task.concentration, 0)[source]
        scale = splat(strength / float32(row(sums.of_rows, 0)[mixture]))
        for start in range(0, width, WIDTH):
            keep_rolled()
            lanes = lanes + scale * _cells(cells, mixture, start) * load(likelihoods, start)
            store(running, written + start, lanes)
        written, strengths = written + width, strengths + strength
    return written, strengths


@compiled
def sweep(cells: Cells, task: Task, sums: Sums, choices: tuple, seed: int, scratch: NDArray) -> None:
    """Redraw the slots and the topics of `choices` in place."""
    (slots, topics), width, state = choices, scratch.shape[1], uint64(seed)
    random, running = row(scratch, 2), row(scratch, 3)
    for token, document in enumerate(task.document):
        used = 2 * token % WIDTH
        if not used:
            state, numbers = uniforms(state)
            store(random, 0, numbers)
        emitted, first = task.emitted[token], task.starts[document]
        slot, topic = int64(slots[token]), int64(topics[token])
        _count(cells, task, sums, scratch, (emitted, first + slot, topic), -1)
        length, _ = _accumulate(cells, task, sums, token, scratch)
        lanes = draw(load(running, length - WIDTH), random[used])
        # If rounding chose no lane, the token stays.
        if lanes:
            chosen = search_lane(running, lowest_bit(lanes), length, random[used + 1])
            slot, topic = chosen // width, chosen % width
        slots[token], topics[token] = slot, topic
        _count(cells, task, sums, scratch, (emitted, first + slot, topic), 1)


@compiled
def leave_out(
    cells: Cells, task: Task, sums: Sums, choices: tuple, tokens: NDArray, scratch: NDArray, logs: NDArray
) -> None:
    """Set `logs` to the log probability of each of these tokens' words, given all other tokens."""
    slots, topics = choices
    for number, token in enumerate(tokens):
        choice = task.emitted[token], task.starts[task.document[token]] + slots[token], int64(topics[token])
        _count(cells, task, sums, scratch, choice, -1)
        (length, strengths), total = _accumulate(cells, task, sums, token, scratch), 0.0
        for lane in range(WIDTH):
            total += row(scratch, 3)[length - WIDTH + lane]
        logs[number] = np.log(total / strengths)
        _count(cells, task, sums, scratch, choice, 1)
