"""The update for `LogisticNormal`. The table is held, and its hyperparameters are conjugate.

A row with N tokens has the likelihood ∏ e^(nη) / (Σ e^η)^N. A draw u ~ Gamma(N, Σ e^η) turns that into
∏ exp(nη − u e^η), so that each log weight has a log-concave conditional and costs a few exponentials.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.special import multigammaln

from citezoo.inference.structure import Arrays, Structure
from citezoo.inference.updates.family import FamilyUpdate
from citezoo.inference.updates.slices import slice_move
from citezoo.inference.updates.update import EVERY_SWEEP, Counts


class LogWeightUpdate(FamilyUpdate):
    is_held = True
    latents = ("cholesky", "effect_noise", "noise")

    def __init__(self, structure: Structure, name: str) -> None:
        super().__init__(structure, name)
        # The log weights follow every sweep, and only their hyperparameters wait.
        self.wait, self.sweeps = self.sweeps.start, EVERY_SWEEP
        self.dims = {self.site(what): dims for what, dims in self.prior.dims(self.table).items()}
        self.keys = tuple(map(self.site, ("log_weights", "effects", "covariance", "steps")))
        self.axis = int(self.table.is_mixture)
        self.basis, self.design = self.prior.basis(self.table), self.prior.design(self.table).matrix()
        self.freedom, self.scatter = self.prior.wishart(len(self.basis))
        self.effect_variance = np.linalg.inv(self.design.T @ self.design + np.eye(self.design.shape[1]))
        self.effect_root = np.linalg.cholesky(self.effect_variance)

    def start(self, rng: np.random.Generator) -> Arrays:
        table = self.table
        log_weights = np.zeros((table.items, table.topics))
        if not table.is_mixture and (frequencies := table.frequencies()) is not None:
            log_weights += np.log(frequencies + 0.5)[:, None] - np.log(frequencies + 0.5).mean()
        effects = np.zeros((self.design.shape[1], table.topics))
        covariance = self.prior.scale**2 * self.basis.T @ self.basis
        return dict(zip(self.keys, (log_weights, effects, covariance, np.array(0)), strict=True))

    def step(self, rng: np.random.Generator, parameters: Arrays, counts: Counts) -> Arrays:
        log_weights, effects, covariance, steps = (parameters[key].astype(float) for key in self.keys)
        cells = counts(self.name).toarray()
        rates = rng.standard_gamma(cells.sum(self.axis, keepdims=True)) * self._softmax(log_weights)
        means = self.design @ effects
        residuals = log_weights - means
        move_log_weights(rng, residuals, precision(covariance, self.basis), cells, rates)
        coordinates = (means + residuals) @ self.basis.T
        if steps >= self.wait:
            effects, covariance = self._draw_hyperparameters(rng, coordinates)
        updated = coordinates @ self.basis, effects, covariance, np.array(min(int(steps) + 1, self.wait))
        return dict(zip(self.keys, updated, strict=True))

    def _draw_hyperparameters(
        self, rng: np.random.Generator, coordinates: NDArray
    ) -> tuple[NDArray, NDArray]:
        """The effects and covariance of a multivariate regression. This may shift `coordinates`."""
        fitted = self.effect_variance @ (self.design.T @ coordinates)
        residuals = coordinates - self.design @ fitted
        scatter = self.scatter + residuals.T @ residuals + fitted.T @ fitted
        root = _inverse_wishart_root(rng, self.freedom + len(coordinates), scatter)
        effects = fitted + self.effect_root @ rng.standard_normal(fitted.shape) @ root
        if not self.table.is_mixture:
            # A softmax over the items ignores the intercept, which would only creep. Draw it afresh.
            shift = rng.standard_normal(len(root)) @ root - effects[0]
            effects[0] += shift
            coordinates += shift
        return effects @ self.basis, (root @ self.basis).T @ (root @ self.basis)

    def values(self, parameters: Arrays) -> Arrays:
        return {self.name: self._softmax(parameters[self.keys[0]])}

    def log_prior(self, parameters: Arrays) -> float:
        log_weights, effects, covariance, _ = (parameters[key].astype(float) for key in self.keys)
        normal = np.vstack([log_weights - self.design @ effects, effects]) @ self.basis.T
        covariance, (rows, rank) = self.basis @ covariance @ self.basis.T, normal.shape
        twice = (
            self.freedom * np.linalg.slogdet(self.scatter / 2)[1]
            - (self.freedom + rank + 1 + rows) * np.linalg.slogdet(covariance)[1]
            - np.trace(np.linalg.solve(covariance, self.scatter + normal.T @ normal))
            - normal.size * np.log(2 * np.pi)
        )
        return float(twice / 2 - multigammaln(self.freedom / 2, rank))

    def report(self, parameters: Arrays) -> Arrays:
        return {name: parameters[name] for name in self.dims}

    def _softmax(self, log_weights: NDArray) -> NDArray:
        weights = np.exp(log_weights - log_weights.max(self.axis, keepdims=True))
        return weights / weights.sum(self.axis, keepdims=True)


def precision(covariance: NDArray, basis: NDArray) -> NDArray:
    """The inverse within the span of `basis`. For a mixture it ignores a common shift."""
    return basis.T @ np.linalg.solve(basis @ covariance @ basis.T, basis)


def _inverse_wishart_root(rng: np.random.Generator, freedom: float, scatter: NDArray) -> NDArray:
    """R such that RᵀR is the draw, by Bartlett's decomposition."""
    rank = len(scatter)
    bartlett = np.tril(rng.standard_normal((rank, rank)), -1)
    bartlett += np.diag(np.sqrt(rng.chisquare(freedom - np.arange(rank))))
    return np.linalg.solve(bartlett, np.linalg.cholesky(scatter).T)


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
def move_log_weights(
    rng: np.random.Generator, residuals: NDArray, precision: NDArray, counts: NDArray, rates: NDArray
) -> None:
    """Redraw each log weight's distance from its mean, in place. `rates` holds u e^η."""
    items, topics = residuals.shape
    for item in range(items):
        for topic in range(topics):
            slope = np.float64(counts[item, topic])
            for other in range(topics):
                slope -= precision[topic, other] * residuals[item, other]
            move = slice_move(rng, slope, precision[topic, topic], (rates[item, topic],), (1.0,))
            residuals[item, topic] += move
