"""A chain that has a value for every table, and no topics for its tokens."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.inference.engine import ALL, Chain, Items
from citezoo.inference.structure import Arrays, Structure
from citezoo.inference.summed.expectation import Distinct, expected_counts


class Point(NamedTuple):
    tables: Arrays
    """As items × topics."""
    concentrations: Arrays
    """Of the tables with a Dirichlet prior, broadcastable to items × topics."""
    parameters: Arrays


class PointChain(Chain):
    """The part of `Chain` that can be read off a `Point`."""

    structure: Structure
    groups: list[Distinct]

    @property
    @abstractmethod
    def point(self) -> Point: ...

    def table(self, name: str, items: Items = ALL) -> NDArray:
        return self.point.tables[name][items]

    def concentration(self, name: str) -> NDArray | None:
        return self.point.concentrations.get(name)

    def parameters(self) -> Arrays:
        return self.point.parameters

    def topic_shares(self) -> NDArray:
        """The expected shares. Without groups of tokens, each row of a mixture counts once."""
        tables, mixtures = (
            self.point.tables,
            [n for n, table in self.structure.tables.items() if table.is_mixture],
        )
        if self.groups:
            tables, _ = expected_counts(self.groups, tables, mixtures)
        rows = [tables[name] for name in mixtures]
        totals = np.concatenate(rows).sum(axis=0) if rows else np.ones(self.structure.topics)
        return totals / totals.sum()

    def snapshot(self) -> dict[str, csr_array]:
        return {}
