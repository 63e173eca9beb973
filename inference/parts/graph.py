"""Pairs of rows, in the form that compiled code reads."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from citezoo.inference.gibbs.cells import compiled


class Graph(NamedTuple):
    """Row r stands in the pairs `pairs[starts[r]:starts[r + 1]]`, opposite `others` of the same slice."""

    starts: NDArray[np.int64]
    others: NDArray[np.int32]
    pairs: NDArray[np.int32]

    @classmethod
    def of(cls, pairs: NDArray, rows: int) -> Self:
        """A pair of a row with itself is listed once."""
        numbers = np.append(np.arange(len(pairs)), np.flatnonzero(pairs[:, 0] != pairs[:, 1]))
        ends = np.concatenate([pairs, pairs[numbers[len(pairs) :], ::-1]])
        order = np.argsort(ends[:, 0], kind="stable")
        starts = np.searchsorted(ends[order, 0], np.arange(rows + 1))
        return cls(starts, ends[order, 1].astype(np.int32), numbers[order].astype(np.int32))


def colour(graph: Graph) -> NDArray:
    """A colour for each row that none of its neighbours has. Taking the busiest first keeps them few."""
    return _first_free(graph, np.argsort(-np.diff(graph.starts), kind="stable"))


@compiled
def _first_free(graph: Graph, order: NDArray) -> NDArray:
    colours, taken_near = np.full(len(order), len(order)), np.full(len(order) + 1, -1)
    for row in order:
        for neighbour in graph.others[graph.starts[row] : graph.starts[row + 1]]:
            taken_near[colours[neighbour]] = row
        colours[row] = 0
        while taken_near[colours[row]] == row:
            colours[row] += 1
    return colours
