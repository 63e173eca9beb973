"""From a training question to a short list of documents with their features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citezoo.prediction.columns import Column, measure, starting_scores
from citezoo.prediction.episodes import Episode

LIST_LENGTH, MOST_ANSWERS = 64, 12


class Sample(NamedTuple):
    """One question's right answers and some wrong ones. See `network.Lists`."""

    values: NDArray
    highest: NDArray
    start: NDArray
    answers: NDArray
    stands_for: NDArray


def sample_list(columns: Sequence[Column], episode: Episode, rng: np.random.Generator) -> Sample:
    """Most wrong answers are hard ones, so each is weighted by the inverse of its chance to be drawn."""
    values = measure(columns, episode.view, episode.spot)
    highest = values.max(axis=1)
    start = starting_scores(columns, values, highest)
    right = rng.permutation(episode.answers)[:MOST_ANSWERS]
    is_wrong = episode.view.candidates > 0
    is_wrong[episode.answers] = False
    hardest_first = np.flatnonzero(is_wrong)[np.argsort(-start[is_wrong])]
    places, chances = priority_sample(1 / (np.arange(len(hardest_first)) + 5), LIST_LENGTH - len(right), rng)

    rows, answers, stands_for = np.full(LIST_LENGTH, right[0]), *np.zeros((2, LIST_LENGTH), np.float32)
    wrong = slice(len(right), len(right) + len(places))
    rows[: len(right)], answers[: len(right)] = right, 1 / len(right)
    rows[wrong], stands_for[wrong] = hardest_first[places], 1 / chances
    return Sample(values[:, rows].T, highest, start[rows], answers, stands_for)


def priority_sample(sizes: NDArray, count: int, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """Draw without replacement, by size, with chances that keep sums unbiased (Duffield et al. 2007)."""
    if len(sizes) <= count:
        return np.arange(len(sizes)), np.ones(len(sizes))
    priorities = sizes / (1 - rng.random(len(sizes)))
    order = np.argpartition(-priorities, count)
    return order[:count], np.minimum(sizes[order[:count]] / priorities[order[count]], 1)
