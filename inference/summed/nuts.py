"""NumPyro's No-U-Turn sampler on a model with its topics summed out.

It works in 64 bits, since a table's small entries underflow in 32.
"""

from collections.abc import Callable
from functools import cache, cached_property
from threading import Lock
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree
from numpy.typing import NDArray
from numpyro.infer.hmc import HMCState, hmc

from citezoo.corpus import Tokens
from citezoo.corpus.checks import real_number, whole_number
from citezoo.inference.engine import Engine, Method
from citezoo.inference.pointwise import word_given_rest
from citezoo.inference.structure import Arrays, Structure, UnsupportedModelError
from citezoo.inference.summed.density import Density
from citezoo.inference.summed.expectation import Distinct
from citezoo.inference.summed.point import Point, PointChain
from citezoo.inference.tracing.compiling import compiled_once, staged

ATTEMPTS_TO_START = 100
# Each gradient holds several arrays of tokens × topics.
MAX_CELLS = 10**8


class NUTS(Engine):
    """The warm-up tunes the step size toward `target_accept_prob`, and a diagonal mass matrix."""

    method: Method = "mcmc"
    default_warmup = 500

    def __init__(
        self,
        structure: Structure,
        threads: int = 1,
        *,
        warmup: int = default_warmup,
        target_accept_prob: float = 0.9,
        max_tree_depth: int = 10,
    ) -> None:
        for site in structure.free:
            raise UnsupportedModelError(site, "is a `param`, which has no prior", "NUTS", ("em", "svi"))
        if (cells := structure.tokens * structure.topics) > MAX_CELLS:
            raise ValueError(
                f"NUTS takes at most {MAX_CELLS:,} tokens × topics, and this fit has {cells:,}. "
                'Use a subset of the corpus, or engine="svi".'
            )
        self.structure, self.warmup = structure, warmup
        self._settings = {
            "target_accept_prob": real_number("target_accept_prob", target_accept_prob, 0.01, 0.9999),
            "max_tree_depth": whole_number("max_tree_depth", max_tree_depth, 1),
        }
        with jax.enable_x64(True):
            self.density = density = Density(structure)
            origin, unravel = ravel_pytree({name: np.zeros(x) for name, x in density.shapes.items()})
            self.potential = jax.jit(staged(lambda z: -density.log_joint(unravel(z)), origin))
            self.read = compiled_once(lambda z: density.point(density.rest(unravel(z), {})[1]), origin)
        self.dims, self.size = density.dims, origin.size
        self.groups = [Distinct.of(group, structure) for group in structure.groups]
        self._kernels, self._lock = cache(self._compile), Lock()

    def start(self, key: NDArray[np.uint32], state: Arrays | None = None) -> "NUTSChain":
        with jax.enable_x64(True):
            if state is None:
                return NUTSChain(self, self._first_state(key), 0, self.warmup)
            first, last = state["adaptation"].tolist()
            begin, _ = self.kernel(last - first)
            tree = begin.out_tree
            leaves = [jnp.asarray(state[str(number)]) for number in range(tree.num_leaves)]
            return NUTSChain(self, tree.unflatten(leaves), first, last)

    def kernel(self, adaptation: int) -> tuple[Any, Any]:
        """The compiled start and step of a sampler that adapts for so many steps."""
        with self._lock:
            return self._kernels(adaptation)

    def pointwise(self, sample: Tokens) -> Callable[["NUTSChain"], NDArray]:
        for site in self.density.enumerated:
            raise ValueError(f"There is no pointwise log-likelihood for the tokens of {site!r}.")
        return word_given_rest(self.structure, sample)

    def _compile(self, adaptation: int) -> tuple[Any, Any]:
        start, step = hmc(self.potential, algo="NUTS")

        def begin_at(z: jax.Array, key: jax.Array, step_size: float, inverse_mass: jax.Array) -> HMCState:
            tuning = adaptation, step_size, inverse_mass
            return start(z, *tuning, trajectory_length=None, rng_key=key, **self._settings)

        vector = np.zeros(self.size)
        begin: Any = compiled_once(begin_at, vector, np.zeros(2, np.uint32), 1.0, vector)
        return begin, compiled_once(step, begin.out_info)

    def _first_state(self, key: NDArray[np.uint32]) -> HMCState:
        rng, (begin, _) = np.random.default_rng(key), self.kernel(self.warmup)
        for _ in range(ATTEMPTS_TO_START):
            state = begin(rng.uniform(-2, 2, self.size), key, 1.0, np.ones(self.size))
            if np.isfinite(state.potential_energy) and np.isfinite(state.z_grad).all():
                return state
        raise ValueError("NUTS found no place to start: the model gives its data no probability.")


class NUTSChain(PointChain):
    def __init__(self, engine: NUTS, state: HMCState, first: int, last: int) -> None:
        """It adapts from sweep `first` up to sweep `last`."""
        self.engine, self.structure, self.groups = engine, engine.structure, engine.groups
        self.hmc, self.first, self.last = state, first, last

    def step(self, sweep: int) -> None:
        with jax.enable_x64(True):
            if self.last < self.engine.warmup:  # the run was extended by more warm-up
                self.first, self.last = sweep, self.engine.warmup
                begin, tuned = self.engine.kernel(self.last - self.first)[0], self.hmc.adapt_state
                self.hmc = begin(
                    self.hmc.z, self.hmc.rng_key, float(tuned.step_size), tuned.inverse_mass_matrix
                )
            self.hmc = jax.block_until_ready(self.engine.kernel(self.last - self.first)[1](self.hmc))
        self.__dict__.pop("point", None)

    @cached_property
    def point(self) -> Point:
        with jax.enable_x64(True):
            return jax.tree.map(np.array, self.engine.read(self.hmc.z))

    def state(self) -> Arrays:
        leaves = {str(number): np.asarray(leaf) for number, leaf in enumerate(jax.tree.leaves(self.hmc))}
        return leaves | {"adaptation": np.array([self.first, self.last])}

    def stats(self) -> dict[str, float]:
        """Under the names that ArviZ knows."""
        state = self.hmc
        return {
            "lp": -float(state.potential_energy),
            "diverging": bool(state.diverging),
            "energy": float(state.energy),
            "n_steps": int(state.num_steps),
            "acceptance_rate": float(state.accept_prob),
            "step_size": float(state.adapt_state.step_size),
        }
