"""A Metropolis step for rows that would be Dirichlet, but for logistic terms in their dot products."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from citezoo.inference.dirichlet import log_dirichlet
from citezoo.inference.parts.graph import Graph

compiled = njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")


class Tilt(NamedTuple):
    """Pair p has the log odds `rest[p]` + `weight` × `dots[p]`, and the sign 1 if linked or else -1."""

    signs: NDArray
    rest: NDArray
    weight: float
    dots: NDArray


def move_rows(
    rng: np.random.Generator, logs: NDArray, concentration: NDArray, share: float, graph: Graph, tilt: Tilt
) -> None:
    """Redraw how about `share` of each row's entries divide their mass, in `logs` and `tilt.dots`."""
    fresh, chosen = log_dirichlet(rng, concentration, axis=1), rng.random(logs.shape) < share
    chosen[~chosen.any(axis=1)] = True
    proposals = np.where(chosen, fresh + _log_mass(logs, chosen) - _log_mass(fresh, chosen), logs)
    accepted = _accept(np.exp(logs), np.exp(proposals), graph, tilt, -rng.standard_exponential(len(logs)))
    logs[accepted] = proposals[accepted]


def _log_mass(logs: NDArray, chosen: NDArray) -> NDArray:
    logs = np.where(chosen, logs, -np.inf)
    largest = logs.max(axis=1, keepdims=True)
    return largest + np.log(np.exp(logs - largest).sum(axis=1, keepdims=True))


@compiled
def dot_products(rows: NDArray, pairs: NDArray) -> NDArray:
    dots = np.empty(len(pairs))
    for pair in range(len(pairs)):
        dots[pair] = _dot(rows, pairs[pair, 0], rows, pairs[pair, 1])
    return dots


@compiled
def _dot(left: NDArray, row: int, right: NDArray, other: int) -> float:
    total = 0.0
    for column in range(left.shape[1]):
        total += left[row, column] * right[other, column]
    return total


@compiled
def _inverse_probability(tilt: Tilt, pair: int, dot: float) -> float:
    return 1 + np.exp(-tilt.signs[pair] * (tilt.rest[pair] + tilt.weight * dot))


@compiled
def _accept(rows: NDArray, proposals: NDArray, graph: Graph, tilt: Tilt, thresholds: NDArray) -> NDArray:
    """Take the rows in turn, so that each sees what became of those before it."""
    accepted, dots = np.zeros(len(rows), np.bool_), np.empty(len(graph.pairs))
    for row in range(len(rows)):
        gain, ends = 0.0, range(graph.starts[row], graph.starts[row + 1])
        for end in ends:
            pair, other = graph.pairs[end], graph.others[end]
            dots[end] = _dot(proposals, row, proposals if other == row else rows, other)
            before, after = (
                _inverse_probability(tilt, pair, tilt.dots[pair]),
                _inverse_probability(tilt, pair, dots[end]),
            )
            gain += np.log(before / after)
        if gain > thresholds[row]:
            accepted[row], rows[row] = True, proposals[row]
            for end in ends:
                tilt.dots[graph.pairs[end]] = dots[end]
    return accepted
