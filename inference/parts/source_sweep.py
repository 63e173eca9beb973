"""The inner loop for tokens that pick a source: the source and the topic are drawn as one block.

Drawn in turn, they would hold each other fast: a token could move only to a source that already has its topic.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import float32, njit
from numpy.typing import NDArray

FAST: Any = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
inlined = njit(forceinline=True, _nrt=False, **FAST)


class Cells(NamedTuple):
    """All tables' rows, stacked. A cell weighs `follows` × count + prior."""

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


@inlined
def _count(cells: Cells, task: Task, sums: Sums, inverses: NDArray, choice: Any, change: int) -> None:
    emitted, source, topic = choice
    row = task.rows[source]
    cells.counts[row, topic] += change
    cells.counts[emitted, topic] += change
    sums.picks[source] += change
    sums.of_rows[row] += cells.follows[row] * change
    sums.of_topics[topic] += cells.follows[emitted] * change
    inverses[topic] = 1 / sums.of_topics[topic]


@inlined
def _weigh(cells: Cells, task: Task, sums: Sums, token: int, scratch: Any) -> tuple[float, float]:
    """Set the word's probability in each topic and each source's weight. Return their sum with and without the word."""
    inverses, likelihoods, weights = scratch
    emitted, document = task.emitted[token], task.document[token]
    follows = cells.follows[emitted]
    for topic in range(len(inverses)):
        cell = follows * float32(cells.counts[emitted, topic]) + cells.priors[emitted, topic]
        likelihoods[topic] = cell * inverses[topic]
    total = without_word = 0.0
    for slot, source in enumerate(range(task.starts[document], task.starts[document + 1])):
        row, overlap = task.rows[source], float32(0)
        follows = cells.follows[row]
        for topic in range(len(inverses)):
            overlap += (follows * float32(cells.counts[row, topic]) + cells.priors[row, topic]) * likelihoods[
                topic
            ]
        strength = task.learns * sums.picks[source] + task.concentration[source]
        weights[slot] = strength * overlap / sums.of_rows[row]
        total, without_word = total + weights[slot], without_word + strength
    return total, without_word


@inlined
def _search_topic(cells: Cells, row: int, likelihoods: NDArray, point: float) -> int:
    """The topic at which the row's weights add up to `point`."""
    follows, left = cells.follows[row], float32(point)
    for topic in range(len(likelihoods) - 1):
        left -= (follows * float32(cells.counts[row, topic]) + cells.priors[row, topic]) * likelihoods[topic]
        if left < 0:
            return topic
    return len(likelihoods) - 1


@njit(**FAST)
def _new_scratch(task: Task, sums: Sums) -> Any:
    inverses = (1 / sums.of_topics).astype(np.float32)
    return inverses, np.empty_like(inverses), np.empty(len(task.rows))


@njit(cache=True, nogil=True, **FAST)
def sweep(
    cells: Cells, task: Task, sums: Sums, slots: NDArray, topics: NDArray, rng: np.random.Generator
) -> None:
    """Redraw `slots` and `topics` in place."""
    scratch = inverses, likelihoods, weights = _new_scratch(task, sums)
    for token, document in enumerate(task.document):
        emitted, first, end = task.emitted[token], task.starts[document], task.starts[document + 1]
        _count(cells, task, sums, inverses, (emitted, first + slots[token], np.int64(topics[token])), -1)
        point, slot = rng.random() * _weigh(cells, task, sums, token, scratch)[0], 0
        while first + slot < end - 1 and point >= weights[slot]:
            point, slot = point - weights[slot], slot + 1
        # What is left of the point is uniform within the source's weight, and chooses the topic.
        source = first + slot
        row, strength = task.rows[source], task.learns * sums.picks[source] + task.concentration[source]
        topic = _search_topic(cells, row, likelihoods, point * sums.of_rows[row] / strength)
        slots[token], topics[token] = slot, topic
        _count(cells, task, sums, inverses, (emitted, source, topic), 1)


@njit(cache=True, nogil=True, **FAST)
def leave_out(
    cells: Cells, task: Task, sums: Sums, slots: NDArray, topics: NDArray, tokens: NDArray
) -> NDArray:
    """The log probability of each of these tokens' words, given the choices of all other tokens."""
    scratch, logs = _new_scratch(task, sums), np.empty(len(tokens))
    for number, token in enumerate(tokens):
        choice = (
            task.emitted[token],
            task.starts[task.document[token]] + slots[token],
            np.int64(topics[token]),
        )
        _count(cells, task, sums, scratch[0], choice, -1)
        total, without_word = _weigh(cells, task, sums, token, scratch)
        logs[number] = np.log(total / without_word)
        _count(cells, task, sums, scratch[0], choice, 1)
    return logs
