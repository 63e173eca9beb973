"""The Gibbs engine as a NumPyro `MCMCKernel`."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpyro.infer.mcmc import MCMCKernel
from numpyro.util import is_prng_key

from citezoo.corpus import Corpus
from citezoo.inference.engines import make_engine
from citezoo.inference.gibbs.chain import GibbsChain
from citezoo.inference.runs.probes import choose_probes, summarise
from citezoo.inference.runs.settings import Schedule
from citezoo.inference.structure import Arrays
from citezoo.inference.tracing.reader import read_structure
from citezoo.models import Model

# Chains whose counts are kept between steps. Any other is counted afresh from its state.
WARM_CHAINS = 4


class GibbsState(NamedTuple):
    z: dict[str, jax.Array]
    """The draw: topic shares, probes and sampled hyperparameters."""
    lp: jax.Array
    """The log joint of the tokens and their topics."""
    topics: jax.Array
    """Every token's topic, in the kernel's own order. `CollapsedGibbs.assignments` reads it."""
    parameters: dict[str, jax.Array]
    i: jax.Array
    rng_key: jax.Array


class CollapsedGibbs(MCMCKernel):
    """Collapsed Gibbs sampling for any model made of Dirichlet tables and `RowCategorical` tokens.

    >>> import jax, citezoo
    >>> from numpyro.infer import MCMC
    >>> corpus = citezoo.Corpus.from_tokens([["a", "b"], ["b"]], links=[(0, 1)])
    >>> kernel = CollapsedGibbs(citezoo.models.link_lda)
    >>> mcmc = MCMC(kernel, num_warmup=10, num_samples=20, progress_bar=False)
    >>> mcmc.run(jax.random.key(0), corpus, topics=3)
    >>> mcmc.get_samples()["topic_shares"].shape
    (20, 3)

    `threads` sweep one chain together. `citing_sweeps` is as in `Gibbs`.
    """

    def __init__(self, model: Model, threads: int = 1, *, citing_sweeps: int = 1) -> None:
        self.model = model
        self._threads, self._options = threads, {} if citing_sweeps == 1 else {"citing_sweeps": citing_sweeps}

    @property
    def sample_field(self) -> str:
        return "z"

    @property
    def default_fields(self) -> tuple[str, ...]:
        return ("z", "lp")

    def get_diagnostics_str(self, state: GibbsState) -> str:
        return f"log joint {float(state.lp):,.0f}"

    def init(
        self, rng_key: Any, num_warmup: int, init_params: Any, model_args: Any, model_kwargs: Any
    ) -> Any:
        if init_params is not None:
            raise ValueError(
                "CollapsedGibbs takes no `init_params`. To continue a run, set `post_warmup_state`."
            )
        corpus = next((x for x in (*model_args, *model_kwargs.values()) if isinstance(x, Corpus)), None)
        structure = read_structure(partial(self.model, *model_args, **model_kwargs), corpus)
        self._host = _Host(
            make_engine("gibbs", structure, self._threads, Schedule(), self._options), num_warmup
        )
        return _for_each_chain(self._host.init, rng_key)(rng_key)

    def sample(self, state: GibbsState, model_args: Any, model_kwargs: Any) -> GibbsState:
        if state.topics.shape[-1] != self._host.engine.structure.tokens:
            raise ValueError("The state to continue from belongs to another corpus or model.")
        return _for_each_chain(self._host.step, state.rng_key)(state)

    def assignments(self, topics: jax.Array) -> Arrays:
        """Sort a state's `topics`, or a stack of them, into the model's sites."""
        return self._host.engine.assignments(np.asarray(topics))


def _for_each_chain(function: Any, rng_key: jax.Array) -> Any:
    return function if is_prng_key(rng_key) else jax.vmap(function)


class _Host:
    """Calls the engine from JAX. Each call is a pure function of its arguments."""

    def __init__(self, engine: Any, warmup: int) -> None:
        self.engine, self.warmup, self.probes = engine, warmup, choose_probes(engine.structure)
        self.warm: dict[bytes, GibbsChain] = {}
        self.shapes = jax.eval_shape(
            lambda fields: fields, self._fields(engine.start(np.zeros(2, np.uint32)))
        )

    def init(self, rng_key: jax.Array) -> GibbsState:
        fields = self._call(lambda key: self._keep(self.engine.start(np.array(key))), rng_key)
        return GibbsState._make([*fields, jnp.zeros((), int), rng_key])

    def step(self, state: GibbsState) -> GibbsState:
        fields = self._call(self._step, state.rng_key, state.i, state.topics, state.parameters)
        return GibbsState._make([*fields, state.i + 1, state.rng_key])

    def _call(self, function: Any, rng_key: jax.Array, *arguments: Any) -> Any:
        key = jax.random.key_data(rng_key)
        return jax.pure_callback(function, self.shapes, key, *arguments, vmap_method="sequential")

    def _step(self, *arguments: Any) -> Any:
        key, sweep, topics, parameters = jax.tree.map(np.asarray, arguments)
        chain = self.warm.pop(key.tobytes(), None)
        same = chain and jax.tree.map(np.array_equal, (chain.topics, chain.latents), (topics, parameters))
        if not chain or not jax.tree.all(same):
            chain = self.engine.chain(key.copy(), topics, parameters)
        (chain.warm_step if sweep < self.warmup else chain.step)(int(sweep))
        return self._keep(chain)

    def _keep(self, chain: GibbsChain) -> Any:
        fields = self._fields(chain)
        self.warm[chain.key.tobytes()] = chain
        for key in list(self.warm)[:-WARM_CHAINS]:
            self.warm.pop(key, None)
        return fields

    def _fields(self, chain: GibbsChain) -> Any:
        return (
            summarise(chain, self.probes),
            np.float64(chain.stats()["lp"]),
            chain.topics.copy(),
            {name: x.copy() for name, x in chain.latents.items()},
        )
