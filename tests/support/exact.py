"""The exact posterior of a tiny model, from its NumPyro density alone, and a test of draws against it."""

from dataclasses import dataclass
from itertools import combinations

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import gammaln
from numpyro import handlers
from numpyro.infer.util import log_density
from scipy.special import softmax

BATCHES, BINS = 40, 12
# Student's t with 39 degrees of freedom passes this about once in 400,000 times.
LIMIT = 5.5


@dataclass
class Exact:
    """Every assignment of the discrete latent sites, and its log joint with the tables integrated out."""

    sites: dict
    """The number of tokens of each site, in the order of the columns of `states`."""
    sizes: tuple
    states: np.ndarray
    log_joint: np.ndarray

    def index(self, assignments):
        """The row of `states` for a dictionary of sites, whose last axis is the tokens."""
        columns = np.concatenate([assignments[site] for site in self.sites], axis=-1)
        return np.ravel_multi_index(tuple(columns.T), self.sizes)

    def surprise(self, visited):
        """The largest error, in standard errors, of many averages over a chain's rows of `states`."""
        probability = softmax(self.log_joint)
        features = self._features(probability)
        expected = probability @ features
        common = (expected > 0.02) & (expected < 0.98)
        seen = features[:, common][visited[: len(visited) // BATCHES * BATCHES]]
        means = seen.reshape(BATCHES, -1, common.sum()).mean(axis=1)
        error = means.std(axis=0, ddof=1) / np.sqrt(BATCHES)
        return np.max(np.abs(means.mean(axis=0) - expected[common]) / np.maximum(error, 1e-9))

    def _features(self, probability):
        """Each token's value, whether each pair agrees, and bins of whole states, by rank and at random."""
        values = [
            column == k for column, size in zip(self.states.T, self.sizes, strict=True) for k in range(size)
        ]
        agree = [left == right for left, right in combinations(self.states.T, 2)]
        order, rank = np.argsort(probability), np.empty(len(probability), int)
        rank[order] = np.cumsum(probability[order]) * BINS
        scattered = np.random.default_rng(0).integers(BINS, size=len(probability))
        return np.column_stack(
            values + agree + [bins == n for bins in (rank, scattered) for n in range(BINS)]
        )


def enumerate_model(model, *args, **kwargs):
    """For a model whose continuous sites are all Dirichlet.

    Given the discrete sites, the density is c · ∏ θ^(a - 1). Its gradient gives a, and so the integral.
    """

    def bound():
        model(*args, **kwargs)

    latent = {}

    def find_sites():
        for name, site in handlers.trace(handlers.seed(bound, 0)).get_trace().items():
            if site["type"] == "sample" and not site["is_observed"]:
                choices = site["fn"].support.upper_bound + 1 if site["fn"].support.is_discrete else None
                latent[name] = site["value"].shape, choices

    jax.eval_shape(find_sites)
    tables = {name: np.full(shape, 1 / shape[-1]) for name, (shape, choices) in latent.items() if not choices}
    sites = {name: shape[0] for name, (shape, choices) in latent.items() if choices}
    sizes = tuple(latent[name][1] for name, tokens in sites.items() for _ in range(tokens))
    states = np.indices(sizes).reshape(len(sizes), -1).T

    def collapsed(state):
        topics = dict(zip(sites, jnp.split(state, np.cumsum(list(sites.values()))[:-1]), strict=True))
        total, slopes = jax.value_and_grad(lambda x: log_density(bound, (), {}, x | topics)[0])(tables)
        for name, table in tables.items():
            powers = slopes[name] * table
            total += gammaln(powers + 1).sum() - gammaln((powers + 1).sum(-1)).sum()
            total -= (powers * jnp.log(table)).sum()
        return total

    return Exact(sites, sizes, states, np.asarray(jax.jit(jax.vmap(collapsed))(states), float))


def visit(exact, chain, sweeps):
    """Step a chain that has `assignments()`, and return the row of `exact.states` after each sweep."""
    draws = []
    for sweep in range(sweeps):
        chain.step(sweep)
        draws.append(chain.assignments())
    return exact.index({site: np.array([draw[site] for draw in draws]) for site in exact.sites})
