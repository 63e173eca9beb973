"""The interface of an update."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from citezoo.inference.engine import Dims
from citezoo.inference.structure import Arrays

Counts = Callable[[str], csr_array]


class Update(Protocol):
    """Resamples, between sweeps, what some tables' priors leave open. It sees only the tables' counts.

    It keeps no state of its own, since chains share it: all that changes is in `parameters`, which
    is saved with the chain and rounded to 32 bits after every step.
    """

    held: dict[str, bool]
    """Its tables. A held one is a value in the sweep; another is collapsed under a Dirichlet."""
    dims: Dims
    """The axes of what `report` returns."""
    every: int
    """It runs before each sweep whose number is a multiple of this."""

    def start(self, rng: np.random.Generator) -> Arrays:
        """Initial parameters, named apart from those of other updates."""

    def step(self, rng: np.random.Generator, parameters: Arrays, counts: Counts) -> Arrays:
        """A move that leaves the parameters' posterior given the counts invariant."""

    def values(self, parameters: Arrays) -> Arrays:
        """Each held table, and each other table's concentration, broadcastable to items × topics."""

    def log_prior(self, parameters: Arrays) -> float: ...

    def report(self, parameters: Arrays) -> Arrays:
        """The small quantities that every draw keeps."""
