"""The client's tables: counts that the shards return, and draws given those counts."""

import math
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.inference.dirichlet import log_dirichlet
from citezoo.inference.gibbs.plan import Plan
from citezoo.inference.gibbs.tables import CountTables
from citezoo.inference.structure import DOC_TOPICS, Arrays

# Beside a gamma of shape one or more, e to the minus this is below the least weight that a sweep reads.
NEGLIGIBLE = 55.0
CELLS_PER_PART = 2**19


class GatheredTables(CountTables):
    """`plan` lays out the tables, and no tokens."""

    def __init__(self, plan: Plan, values: Arrays) -> None:
        super().__init__(plan, np.zeros(0, np.uint16), values)
        self._gathered = {name: np.zeros((x.items, self.size), np.int32) for name, x in self.specs.items()}

    def gather(self, by_shard: Iterable[dict[str, csr_array]], documents: list[range]) -> None:
        """Count afresh. A shard gives its own documents' mixtures, and its share of the other tables."""
        for cells in self._gathered.values():
            cells[:] = 0
        for counts, own in zip(by_shard, documents, strict=True):
            for name, x in counts.items():
                first = own.start if name == DOC_TOPICS else 0
                _add_counts(self._gathered[name][first:], x.data, x.indices, x.indptr)
        for name, cells in self._gathered.items():
            if name in self.plan.rows and name not in self.plan.held:
                np.add(cells, self.concentrations[name], self.cells(name), dtype=np.float32)
            if name in self.plan.tallies:
                self._tallies(name)[:] = cells.sum(axis=0, dtype=np.int32)

    def for_shards(self, rng: np.random.Generator, name: str) -> NDArray:
        """What a shard's sweep reads. A collapsed table that they share is drawn, given its counts."""
        cells = self.cells(name)
        if name in self.plan.held:
            return cells
        if name == DOC_TOPICS:
            return self.concentrations[name]
        if self.specs[name].is_mixture:
            return np.exp(log_dirichlet(rng, cells.astype(np.float64), axis=1)).astype(np.float32)
        table = _draw_columns(rng, cells)
        # Every gamma of a topic without tokens may be negligible.
        empty = self._tallies(name).sum(axis=0) == 0
        table[:, empty] = np.exp(log_dirichlet(rng, cells[:, empty].astype(np.float64), axis=0))
        return table

    def tokens_per_topic(self) -> NDArray:
        return np.sum([x.sum(axis=0) for name, x in self._gathered.items() if self.specs[name].is_mixture], 0)

    def _sparse_counts(self, name: str) -> tuple[NDArray, NDArray, NDArray]:
        cells = self._gathered[name]
        occupied, topics = cells > 0, np.broadcast_to(np.arange(self.size, dtype=np.int32), cells.shape)
        return cells[occupied], topics[occupied], np.r_[0, occupied.sum(axis=1)].cumsum(dtype=np.int32)


@njit(cache=True, nogil=True)
def _add_counts(cells: NDArray, counts: NDArray, topics: NDArray, starts: NDArray) -> None:
    for item in range(len(starts) - 1):
        for at in range(starts[item], starts[item + 1]):
            cells[item, topics[at]] += counts[at]


def _draw_columns(rng: np.random.Generator, shapes: NDArray) -> NDArray[np.float32]:
    """A Dirichlet for each column. It is `log_dirichlet` made quick for a table of mostly tiny shapes."""
    table, parts = np.empty(shapes.shape, np.float32), 1 + shapes.size // CELLS_PER_PART
    # The workers wait for this table, so all of the client's cores draw it.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        totals = sum(
            pool.map(_draw_gammas, rng.spawn(parts), *(np.array_split(x, parts) for x in (shapes, table)))
        )
    table /= np.maximum(totals, np.finfo(np.float32).tiny, dtype=np.float32)
    return table


@njit(cache=True, nogil=True, error_model="numpy")
def _draw_gammas(rng: np.random.Generator, shapes: NDArray, gammas: NDArray) -> NDArray:
    """Fill `gammas`, and return the total of each column."""
    totals = np.zeros(shapes.shape[1])
    for item in range(len(shapes)):
        for topic in range(shapes.shape[1]):
            shape = np.float64(shapes[item, topic])
            gamma = _small_gamma(rng, shape) if shape < 1 else rng.standard_gamma(shape)
            gammas[item, topic] = gamma
            totals[topic] += gamma
    return totals


@njit(inline="always", error_model="numpy")
def _small_gamma(rng: np.random.Generator, shape: float) -> float:
    """Rejection under x^(shape − 1) up to one and e^−x beyond, after Ahrens and Dieter (1974)."""
    tail = shape / math.e
    while True:
        decay = rng.standard_exponential() - tail
        if decay > NEGLIGIBLE * shape:
            return 0.0
        if decay >= 0:
            gamma = cost = np.exp(-decay / shape)
        else:  # the odds of this branch are expm1(tail), where the envelope's are tail
            gamma = 1 + rng.standard_exponential()
            cost = (1 - shape) * np.log(gamma) + np.log(np.expm1(tail) / tail)
        if rng.standard_exponential() >= cost:
            return gamma
