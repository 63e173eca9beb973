"""Expectation-maximisation, for maximum likelihood or the mode of the posterior.

Below a concentration of one a Dirichlet's density is unbounded, so the mode is taken in the softmax
basis (MacKay 1998). There the prior is Π θ^α, and the M-step normalises expected count + α.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from citezoo.inference.engine import Dims, Method
from citezoo.inference.structure import Arrays, Structure, Table, UnsupportedModelError
from citezoo.inference.summed.expectation import expected_counts
from citezoo.inference.summed.optimiser import Climber, Optimiser
from citezoo.inference.summed.point import Point

# Keeps products of cells clear of the slow subnormal numbers, and fills a row that nothing reads.
SMALLEST_COUNT = 1e-30
PATIENCE = 3


class EM(Optimiser):
    """It stops once an iteration gains under `tolerance` a token. `maximum_likelihood` drops the priors."""

    method: Method = "point"

    def __init__(
        self,
        structure: Structure,
        threads: int = 1,
        *,
        maximum_likelihood: bool = False,
        tolerance: float = 1e-5,
    ) -> None:
        check_closed_form(structure)
        if maximum_likelihood:
            tables = {
                n: replace(t, concentration=None, infer={}, is_free=True) for n, t in structure.tables.items()
            }
            structure = replace(structure, tables=tables)
        super().__init__(structure, tolerance)
        self.groups = [group.tiled(structure.topics) for group in self.groups]
        self.dims: Dims = {}

    def start(self, key: NDArray[np.uint32], state: Arrays | None = None) -> "EMChain":
        return EMChain(self, state or self.first_state(key))

    def first_state(self, key: NDArray[np.uint32]) -> Arrays:
        counts = self.first_counts(key)
        return {name: normalised(table, counts[name]) for name, table in self.structure.tables.items()}


class EMChain(Climber):
    def __init__(self, engine: EM, state: Arrays) -> None:
        super().__init__(engine, state, PATIENCE)
        self.tables = {name: state[name] for name in self.structure.tables}
        self._counts: Arrays | None = None

    def improve(self) -> float:
        counts = self._counts or self.expect()[0]
        self.tables = {name: self.maximise(name, counts[name]) for name in self.tables}
        self._counts, log_likelihood = self.expect()
        specs = self.structure.tables
        return log_likelihood + sum(log_prior(specs[name], table) for name, table in self.tables.items())

    def expect(self) -> tuple[Arrays, float]:
        """The E-step: each table's expected counts as items × topics, and the log-likelihood."""
        return expected_counts(self.groups, self.tables)

    def maximise(self, name: str, counts: NDArray) -> NDArray:
        """The M-step of one table."""
        return normalised(self.structure.tables[name], counts)

    @property
    def point(self) -> Point:
        return Point(self.tables, self.structure.concentrations, {})

    def state(self) -> Arrays:
        return super().state() | self.tables


def normalised(table: Table, counts: NDArray) -> NDArray:
    cells = counts + (SMALLEST_COUNT if table.concentration is None else table.concentration)
    cells /= cells.sum(axis=int(table.is_mixture), keepdims=True)
    return cells


def log_prior(table: Table, value: NDArray) -> float:
    """The Dirichlet's log density in the softmax basis, or zero without a prior."""
    if (prior := table.concentration) is None:
        return 0.0
    sums = np.broadcast_to(prior, value.shape).sum(axis=int(table.is_mixture))
    constant = gammaln(sums).sum() - gammaln(prior).mean() * value.size
    return float(constant + np.sum(prior * np.log(value)))


def check_closed_form(structure: Structure) -> None:
    """Refuse a model whose M-step is more than normalising counts."""
    tables = structure.tables.values()
    obstacles = (
        structure.extras
        | {
            t.site: "has a prior that is not a fixed Dirichlet"
            for t in tables
            if t.concentration is None and not t.is_free
        }
        | dict.fromkeys({*structure.parameters, *structure.free} - {t.site for t in tables}, "is not a table")
    )
    for site, reason in obstacles.items():
        raise UnsupportedModelError(site, reason, "EM", ("svi",) if structure.free else ("nuts", "svi"))
