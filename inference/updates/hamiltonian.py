"""The update for any other prior: Hamiltonian Monte Carlo on the model's own density, given the counts."""

from collections.abc import Callable, Collection
from typing import Any

import jax
import numpy as np
from numpy.typing import NDArray

from citezoo.inference.structure import Arrays, Structure
from citezoo.inference.tracing.compiling import compiled_once, in_64_bits
from citezoo.inference.tracing.survey import Node
from citezoo.inference.updates.counts_density import CountsDensity
from citezoo.inference.updates.seating import in_range
from citezoo.inference.updates.update import EVERY_SWEEP, Counts, learning_sweeps

POSITION, MASS, STEP_SIZE, STEPS = (f"hamiltonian_{x}" for x in ("position", "mass", "step_size", "steps"))
# The step size and the masses adapt ever more gently, and are fixed after this many sweeps.
ADAPTING_SWEEPS = 500
ACCEPTANCE, PATH_LENGTH, MAX_LEAPS = 0.8, 1.5, 30
LEAST_MASS = 1e-3

Density = Callable[[NDArray], tuple[NDArray, NDArray]]


class HamiltonianUpdate:
    def __init__(self, structure: Structure, nodes: dict[str, Node], sites: Collection[str]) -> None:
        self.density = density = CountsDensity(structure, nodes, sites)
        self.held, self.dims = density.held, density.dims
        self.sweeps = EVERY_SWEEP if any(self.held.values()) else learning_sweeps(structure)
        position = np.zeros(density.size)
        counts = {name: np.zeros(nodes[table.site].blank.shape) for name, table in density.tables.items()}
        with jax.enable_x64(True):
            self._slope = in_64_bits(compiled_once(jax.value_and_grad(density.log_density), position, counts))
            self._describe = in_64_bits(compiled_once(density.describe, position))

    def start(self, rng: np.random.Generator) -> Arrays:
        size = self.density.size
        start = {POSITION: rng.uniform(-0.5, 0.5, size), MASS: np.ones(size)}
        if not np.isfinite(self.log_prior(start)):
            raise ValueError(
                f"The prior of {', '.join(self.density.shapes)} has no finite density at the start."
            )
        return start | {STEP_SIZE: np.array(0.1), STEPS: np.array(0)}

    def step(self, rng: np.random.Generator, parameters: Arrays, counts: Counts) -> Arrays:
        cells = {}
        for name, table in self.density.tables.items():
            dense = counts(name).toarray().astype(float)
            cells[name] = dense if table.is_mixture else np.ascontiguousarray(dense.T)
        position, curvature = parameters[POSITION].astype(float), np.ones(self.density.size)
        for site, name in self.density.softmaxed.items():
            self.density.split(curvature)[site] += cells[name]
            logs = self.density.split(position)[site]
            totals = rng.standard_gamma((cells[name] + 1).sum(axis=1, keepdims=True))
            logs += np.log(totals) - np.logaddexp.reduce(logs, axis=1, keepdims=True)

        mass, step_size, steps = parameters[MASS], parameters[STEP_SIZE], parameters[STEPS]
        position, gradient, acceptance = _transition(
            rng, lambda point: self._slope(point, cells), position, mass * curvature, float(step_size)
        )
        if self.sweeps[int(steps)] < ADAPTING_SWEEPS:
            steps, rate = steps + 1, (steps + 5) ** -0.6
            step_size = step_size * np.exp(2 * rate * (acceptance - ACCEPTANCE))
            # The mean squared gradient is the mean curvature. A start far from the mode may not inflate it.
            seen = np.minimum(np.nan_to_num(gradient) ** 2 / curvature, 10 * mass)
            mass = np.maximum(mass + rate * (seen - mass), LEAST_MASS)
        return {POSITION: position, MASS: mass, STEP_SIZE: step_size, STEPS: steps}

    def values(self, parameters: Arrays) -> Arrays:
        values, tables = self._at(parameters)["values"], self.density.tables
        return {name: x if self.held[name] else in_range(x, tables[name].site) for name, x in values.items()}

    def log_prior(self, parameters: Arrays) -> float:
        return float(self._at(parameters)["log_prior"])

    def report(self, parameters: Arrays) -> Arrays:
        return self._at(parameters)["report"]

    def _at(self, parameters: Arrays) -> dict[str, Any]:
        return self._describe(parameters[POSITION].astype(float))


def _transition(
    rng: np.random.Generator, density: Density, start: NDArray, mass: NDArray, step_size: float
) -> tuple[NDArray, NDArray, float]:
    """The next position, the gradient there, and the probability that the proposal had of being accepted."""
    # Now and then a much shorter step gets the chain out of a corner stiffer than those it adapted to.
    step_size *= rng.uniform(0.5, 1) if rng.random() < 0.9 else 10 ** rng.uniform(-2, 0)
    momentum = rng.standard_normal(len(start)) * np.sqrt(mass)
    height, first_gradient = density(start)
    before = height - np.sum(momentum**2 / mass) / 2
    position, gradient = start, first_gradient
    with np.errstate(all="ignore"):
        for _ in range(min(int(PATH_LENGTH / step_size) + 1, MAX_LEAPS)):
            momentum = momentum + step_size / 2 * gradient
            position = position + step_size * momentum / mass
            height, gradient = density(position)
            momentum = momentum + step_size / 2 * gradient
        gain = height - np.sum(momentum**2 / mass) / 2 - before
    acceptance = float(np.exp(min(gain, 0))) if np.isfinite(gain) else 0.0
    if rng.random() < acceptance:
        return position, gradient, acceptance
    return start, first_gradient, acceptance
