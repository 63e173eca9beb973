"""The client's tables: counts that the shards return, and draws given those counts."""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.inference.dirichlet import log_dirichlet
from citezoo.inference.gibbs.plan import Plan
from citezoo.inference.gibbs.tables import CountTables

# Beside a gamma of shape one or more, e to the minus this is below the least weight that a sweep reads.
NEGLIGIBLE = 55.0


class GatheredTables(CountTables):
    """`plan` lays out the tables, and no tokens."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan, np.zeros(0, np.uint16), plan.structure.concentrations)
        self._gathered: dict[str, csr_array] = {}

    def load(self, name: str, counts: csr_array) -> None:
        self._gathered[name] = counts
        if name in self.plan.rows:
            self.cells(name)[:] = self.concentrations[name].astype(np.float32)
            _add_counts(self.cells(name), counts.data, counts.indices, counts.indptr)
        if name in self.plan.tallies:
            self._tallies(name)[:] = counts.sum(axis=0)

    def draw(self, rng: np.random.Generator, name: str) -> NDArray[np.float32]:
        """The table itself, from its posterior given the counts."""
        cells = self.cells(name)
        if self.specs[name].is_mixture:
            return np.exp(log_dirichlet(rng, cells.astype(np.float64), axis=1)).astype(np.float32)
        table = _draw_columns(rng, cells)
        # Every gamma of a topic without tokens may be negligible.
        empty = self._tallies(name).sum(axis=0) == 0
        table[:, empty] = np.exp(log_dirichlet(rng, cells[:, empty].astype(np.float64), axis=0))
        return table

    def _sparse_counts(self, name: str) -> tuple[NDArray, NDArray, NDArray]:
        counts = self._gathered[name]
        return counts.data, counts.indices, counts.indptr


@njit(cache=True, nogil=True)
def _add_counts(cells: NDArray, counts: NDArray, topics: NDArray, starts: NDArray) -> None:
    for item in range(len(cells)):
        for at in range(starts[item], starts[item + 1]):
            cells[item, topics[at]] += counts[at]


@njit(cache=True, nogil=True, error_model="numpy")
def _draw_columns(rng: np.random.Generator, shapes: NDArray) -> NDArray[np.float32]:
    """A Dirichlet for each column. It is `log_dirichlet` made quick for a table of mostly tiny shapes."""
    table, totals = np.zeros(shapes.shape, np.float32), np.zeros(shapes.shape[1])
    for item in range(len(shapes)):
        for topic in range(shapes.shape[1]):
            shape = np.float64(shapes[item, topic])
            decay = 0.0 if shape >= 1 else rng.exponential()
            if decay < NEGLIGIBLE * shape:
                gamma = rng.gamma(shape + (shape < 1), 1.0) * np.exp(-decay / shape)
                table[item, topic] = gamma
                totals[topic] += gamma
    table /= totals.astype(np.float32)
    return table
