"""The update for `DirichletRegression`. Given the seating, each topic is a Poisson regression of its own."""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.inference.structure import Arrays, Structure
from citezoo.inference.updates.family import FamilyUpdate
from citezoo.inference.updates.seating import in_range, seat
from citezoo.inference.updates.slices import slice_move
from citezoo.inference.updates.update import Counts
from citezoo.models.priors.covariates import Design


class RegressionUpdate(FamilyUpdate):
    latents = ("effects",)

    def __init__(self, structure: Structure, name: str) -> None:
        super().__init__(structure, name)
        self.key = self.site("effects")
        self.dims = {self.key: (self.site("covariate"), self.table.topic_axis)}
        design = self.prior.design(self.table)
        # Documents with the same covariates count as one.
        self.design, self.kind_of = np.unique(design.matrix(), axis=0, return_inverse=True)
        self.directions = _directions(design)
        self.loadings = csr_array(self.directions @ self.design.T)

    def start(self, rng: np.random.Generator) -> Arrays:
        return {
            self.key: rng.normal(0, min(0.1, self.prior.scale), (self.design.shape[1], self.table.topics))
        }

    def step(self, rng: np.random.Generator, parameters: Arrays, counts: Counts) -> Arrays:
        cells, effects = counts(self.name), parameters[self.key].astype(float)
        by_kind = self._by_kind(effects)
        opened, _, exposure = seat(rng, cells, by_kind[self.kind_of], self.table)
        places = np.repeat(self.kind_of, np.diff(cells.indptr)) * self.table.topics + cells.indices
        opened_by_kind = np.bincount(places, opened, by_kind.size).reshape(by_kind.shape)
        if self.table.is_mixture:
            rates = by_kind * np.bincount(self.kind_of, exposure)[:, None]
        else:
            rates = by_kind * np.outer(np.bincount(self.kind_of), exposure)
        loadings = self.loadings.data, self.loadings.indices, self.loadings.indptr
        pulls = self.loadings @ opened_by_kind
        _move_effects(rng, effects, self.directions, loadings, pulls, rates, self.prior.scale**-2)
        return {self.key: effects}

    def values(self, parameters: Arrays) -> Arrays:
        return {self.name: self._by_kind(parameters[self.key])[self.kind_of]}

    def log_prior(self, parameters: Arrays) -> float:
        scaled = parameters[self.key].astype(float) / self.prior.scale
        return -0.5 * float(np.sum(scaled**2 + np.log(2 * np.pi * self.prior.scale**2)))

    def report(self, parameters: Arrays) -> Arrays:
        return {self.key: parameters[self.key]}

    def _by_kind(self, effects: NDArray) -> NDArray:
        return in_range(self.prior.centre(self.table) * np.exp(self.design @ effects), self.name)


def _directions(design: Design) -> NDArray:
    """Each effect alone, and the intercept against all categories of a covariate: a ridge of the data."""
    axes = np.eye(len(design.names))
    ridges = [axes[0] - axes[list(levels.values())].sum(axis=0) for levels in design.levels.values()]
    return np.vstack([axes, *ridges])


@njit(cache=True, nogil=True, error_model="numpy")
def _move_effects(
    rng: np.random.Generator,
    effects: NDArray,
    directions: NDArray,
    loadings: tuple[NDArray, NDArray, NDArray],
    pulls: NDArray,
    rates: NDArray,
    precision: float,
) -> None:
    """Move each topic's effects along each direction in turn, in place."""
    values, kinds, starts = loadings
    for number, direction in enumerate(directions):
        mine = slice(starts[number], starts[number + 1])
        stiffness = precision * np.sum(direction**2)
        for topic in range(effects.shape[1]):
            slope = pulls[number, topic] - precision * np.sum(direction * effects[:, topic])
            touched = rates[:, topic][kinds[mine]]
            move = slice_move(rng, slope, stiffness, touched, values[mine])
            effects[:, topic] += move * direction
            rates[:, topic][kinds[mine]] = touched * np.exp(move * values[mine])
