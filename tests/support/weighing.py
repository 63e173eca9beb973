"""The posterior of a tiny model with fixed priors: each state, weighed against draws from the prior."""

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from numpyro import handlers
from numpyro.infer.util import log_density
from scipy import stats
from scipy.special import logsumexp, softmax

from citezoo.inference.tracing.sites import abstract_latents, distribution
from support.exact import Exact

EVALUATIONS, MOST_DRAWS = 3_000_000, 30_000
# JAX takes a second to compile each of these samplers. A Dirichlet is normalised Gamma draws.
FAMILIES = {
    dist.Dirichlet: lambda fn: stats.gamma(fn.concentration),
    dist.Gamma: lambda fn: stats.gamma(fn.concentration, scale=1 / fn.rate),
    dist.Beta: lambda fn: stats.beta(fn.concentration1, fn.concentration0),
    dist.Normal: lambda fn: stats.norm(fn.loc, fn.scale),
}


class Weighed:
    """It reads only the NumPyro model, so it shares nothing with the samplers that it judges."""

    def __init__(self, model):
        self.model, self.priors, self.tokens, sizes = model, {}, {}, []

        def find_sites(unknown):
            for name, site in handlers.trace(abstract_latents(model, unknown)).get_trace().items():
                if site["type"] == "sample" and not site["is_observed"]:
                    fn, shape = distribution(site), site["value"].shape
                    if fn.support.is_discrete:
                        self.tokens[name] = shape[0]
                        sizes.extend([fn.support.upper_bound + 1] * shape[0])
                    else:
                        self.priors[name] = FAMILIES[type(fn)](fn), shape, isinstance(fn, dist.Dirichlet)

        jax.eval_shape(find_sites, 0.0)
        self.sizes, self.states = tuple(sizes), np.indices(sizes).reshape(len(sizes), -1).T
        count, rng, self.draws = (
            min(MOST_DRAWS, EVALUATIONS // len(self.states)),
            np.random.default_rng(0),
            {},
        )
        for name, (prior, shape, is_simplex) in self.priors.items():
            draws = prior.rvs((count, *shape), rng)
            self.draws[name] = draws / draws.sum(axis=-1, keepdims=True) if is_simplex else draws
        self._weigh = jax.jit(jax.vmap(jax.vmap(self._log_likelihood, (None, 0)), (0, None)))
        self.logs = np.asarray(self._weigh(self.draws, self.states), float)
        """Draws × states."""
        self.exact = Exact(self.tokens, self.sizes, self.states, logsumexp(self.logs, axis=0) - np.log(count))

    def mean(self, site):
        """The posterior mean of a continuous site, and the standard error of that estimate."""
        weights, draws = softmax(logsumexp(self.logs, axis=1)), self.draws[site]
        mean = weights @ draws
        return mean, np.sqrt(weights**2 @ (draws - mean) ** 2)

    def log_joint(self, state, given):
        """Of one row of `states` and the continuous sites `given`, with all others integrated out."""
        draws = self.draws | {site: np.broadcast_to(x, self.draws[site].shape) for site, x in given.items()}
        logs = np.asarray(self._weigh(draws, self.states), float)[:, state]
        return logsumexp(logs) - np.log(len(logs)) + self.log_prior(given)

    def log_prior(self, given):
        total = 0.0
        for site, value in given.items():
            prior, shape, is_simplex = self.priors[site]
            if is_simplex:
                total += sum(map(stats.dirichlet.logpdf, value, np.broadcast_to(prior.args[0], shape)))
            else:
                total += prior.logpdf(value).sum()
        return total

    def _log_likelihood(self, draw, state):
        parts = jnp.split(state, np.cumsum(list(self.tokens.values()))[:-1])
        given = handlers.block(handlers.substitute(self.model, draw), hide=list(draw))
        return log_density(given, (), {}, dict(zip(self.tokens, parts, strict=True)))[0]
