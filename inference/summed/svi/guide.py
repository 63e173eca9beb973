"""Independent normals, on the real line, for every latent site that has no Dirichlet factor."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree
from jax.scipy.special import digamma, gammaln
from numpy.typing import NDArray
from numpyro.optim import Adam

from citezoo.inference.structure import Arrays
from citezoo.inference.summed.density import Density
from citezoo.inference.summed.point import Point
from citezoo.inference.tracing.compiling import in_64_bits, staged

FIRST_SCALE, FIRST_SPREAD = 0.1, 0.1
# The learning rate falls as the root of the number of steps, once there have been about this many.
EAGER_STEPS = 100


class NormalGuide:
    """Its state is that of Adam, over the locations and log scales. A `param` has a location alone.

    Each method takes standard normal `noise`, and the Dirichlet `factors` as items × topics.
    """

    def __init__(self, density: Density, conjugate: list[str], learning_rate: float) -> None:
        self.density, self.tables = density, density.structure.tables
        self._adam = Adam(lambda step: learning_rate / jnp.sqrt(1 + step / EAGER_STEPS))
        sites = {self.tables[name].site for name in conjugate}
        shapes = {name: shape for name, shape in density.shapes.items() if name not in sites}
        is_random = {
            name: np.full(x, float(name not in density.structure.free)) for name, x in shapes.items()
        }
        with jax.enable_x64(True):
            random, self._unravel = ravel_pytree(is_random)
            self._is_random, self.size = np.asarray(random, float), random.size
            factors = {
                name: np.ones((self.tables[name].items, density.structure.topics)) for name in conjugate
            }
            self._model = staged(self._run_model, np.zeros(self.size), factors)
            self._tree = jax.tree.structure(self._adam.init(np.zeros((2, self.size))))
        self.draw, self.bound, self.climb = (
            in_64_bits(jax.jit(method)) for method in (self._draw, self._bound, self._climb)
        )

    def start(self, rng: np.random.Generator) -> list[NDArray]:
        locations = rng.normal(0, FIRST_SPREAD, self.size)
        with jax.enable_x64(True):
            state = self._adam.init(np.array([locations, np.full(self.size, np.log(FIRST_SCALE))]))
        return [np.asarray(leaf) for leaf in jax.tree.leaves(state)]

    def _run_model(self, position: jax.Array, factors: Arrays) -> tuple[jax.Array, Point]:
        means = {}
        for name, factor in factors.items():
            rows = factor if self.tables[name].is_mixture else factor.T
            means[self.tables[name].site] = rows / rows.sum(axis=1, keepdims=True)
        total, trace = self.density.rest(self._unravel(position), means)
        return total, self.density.point(trace)

    def _normals(self, state: list) -> jax.Array:
        return self._adam.get_params(jax.tree.unflatten(self._tree, state))

    def _terms(self, normals: jax.Array, noise: NDArray, factors: Arrays) -> tuple[jax.Array, Point]:
        """The part of the bound that neither tokens nor factors have, from one draw, and that draw."""
        locations, log_scales = normals
        total, point = self._model(locations + self._is_random * noise * jnp.exp(log_scales), factors)
        return total + self._is_random @ (log_scales + (noise**2 + np.log(2 * np.pi)) / 2), point

    def _draw(self, state: list, noise: NDArray, factors: Arrays) -> Point:
        """The tables that have no factor, the concentrations and the parameters."""
        point = self._terms(self._normals(state), noise, factors)[1]
        return point._replace(tables={name: x for name, x in point.tables.items() if name not in factors})

    def _bound(self, state: list, noise: NDArray, factors: Arrays) -> jax.Array:
        """The evidence lower bound without the tokens' terms."""
        total, point = self._terms(self._normals(state), noise, factors)
        for name, factor in factors.items():
            total += self._expected_log_density(name, point.concentrations[name], factor)
            total -= self._expected_log_density(name, factor, factor)
        return total

    def _climb(self, state: list, noise: NDArray, factors: Arrays, counts: Arrays) -> list:
        """One step of Adam. A log table's expected `counts` are the gradient of the tokens' terms."""

        def loss(normals: jax.Array) -> jax.Array:
            total, point = self._terms(normals, noise, factors)
            total += sum(
                self._expected_log_density(n, point.concentrations[n], x) for n, x in factors.items()
            )
            tiny = np.finfo(float).tiny
            return -total - sum(jnp.sum(x * jnp.log(point.tables[n] + tiny)) for n, x in counts.items())

        gradient = jax.grad(loss)(self._normals(state))
        return jax.tree.leaves(self._adam.update(gradient, jax.tree.unflatten(self._tree, state)))

    def _expected_log_density(self, name: str, concentration: Any, factor: Any) -> jax.Array:
        """E log Dirichlet(table | concentration), where the table follows Dirichlet(factor)."""
        axis = int(self.tables[name].is_mixture)
        logs = digamma(factor) - digamma(factor.sum(axis, keepdims=True))
        sums = jnp.broadcast_to(concentration, factor.shape).sum(axis)
        constant = gammaln(sums).sum() - gammaln(concentration).mean() * factor.size
        return constant + jnp.sum((concentration - 1) * logs)
