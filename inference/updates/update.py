"""The interface of an update."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from citezoo.inference.engine import Dims
from citezoo.inference.structure import Arrays, Structure

Counts = Callable[[str], csr_array]

EVERY_SWEEP = range(2**62)
# Topics change slowly, so hyperparameters need not follow every sweep. They wait for the topics to form,
# since what they would learn from the arbitrary first ones would hold the chain back.
LEARNING_SWEEPS = EVERY_SWEEP[32::12]
# A corpus this small settles at once, and an update costs no more than its sweep.
TINY_CORPUS = 5_000


def learning_sweeps(structure: Structure) -> range:
    """The sweeps before which hyperparameters are updated."""
    return EVERY_SWEEP if structure.tokens < TINY_CORPUS else LEARNING_SWEEPS


class Update(Protocol):
    """Resamples, between sweeps, what some tables' priors leave open. It sees only the tables' counts.

    It keeps no state of its own, since chains share it: all that changes is in `parameters`, which
    is saved with the chain and rounded to 32 bits after every step.
    """

    held: dict[str, bool]
    """Its tables. A held one is a value in the sweep; another is collapsed under a Dirichlet."""
    dims: Dims
    """The axes of what `report` returns."""
    sweeps: range
    """The numbers of the sweeps before which it runs."""

    def start(self, rng: np.random.Generator) -> Arrays:
        """Initial parameters, named apart from those of other updates."""

    def step(self, rng: np.random.Generator, parameters: Arrays, counts: Counts) -> Arrays:
        """A move that leaves the parameters' posterior given the counts invariant."""

    def values(self, parameters: Arrays) -> Arrays:
        """Each held table, and each other table's concentration, broadcastable to items × topics."""

    def log_prior(self, parameters: Arrays) -> float: ...

    def report(self, parameters: Arrays) -> Arrays:
        """The small quantities that every draw keeps."""
