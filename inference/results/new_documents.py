"""Infer a new document's mixture under the prior that the fit's own documents had."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numba import njit
from numpy.typing import NDArray

from citezoo.corpus import Query
from citezoo.inference.parts.placing import FittedTree, from_sources
from citezoo.inference.results.fold_in import fold_in
from citezoo.inference.updates.log_weights import move_log_weights, precision
from citezoo.inference.updates.seating import LARGEST_CONCENTRATION, SMALLEST_CONCENTRATION
from citezoo.models import Tables
from citezoo.models.priors import LogisticNormal, NewDocuments, as_prior

if TYPE_CHECKING:
    from citezoo.inference.results.posterior import Posterior

SETTLING_SWEEPS, KEPT_SWEEPS = 30, 200
# The sampler starts from the answer under a Dirichlet that leaves every topic some room.
STARTING_CONCENTRATION = 0.5

FoldIn = Callable[[Query, NDArray, NDArray], NDArray]
"""The mean mixture of a query, from the likelihoods of its distinct tokens and how often each occurs."""


def fold_ins(posterior: "Posterior") -> list[FoldIn]:
    """One for each chain, with that chain's posterior mean of the hyperparameters."""
    if "paths" in posterior.schema.parts:
        return [FittedTree(posterior, chain).mixture for chain in range(posterior.chains)]
    if "sources" in posterior.schema.parts:
        return from_sources(posterior)
    site = posterior.schema.doc_site
    table = Tables(posterior.corpus, posterior.topics).layout(site, "document", "topic")
    prior = as_prior(posterior.settings.priors.get(site, table.default))

    def for_chain(chain: int) -> FoldIn:
        new = prior.for_new_documents(table, lambda what: posterior.mean(table.site(what))[chain])
        new = new or NewDocuments(lambda _: posterior.doc_prior[chain])
        if new.covariance is None:
            return partial(_under_dirichlet, new)
        return partial(_under_normal, new, precision(new.covariance, LogisticNormal.basis(table)))

    return [for_chain(chain) for chain in range(posterior.chains)]


def _under_dirichlet(new: NewDocuments, query: Query, likelihoods: NDArray, repeats: NDArray) -> NDArray:
    concentration = new.location(query).clip(SMALLEST_CONCENTRATION, LARGEST_CONCENTRATION)
    return fold_in(likelihoods, repeats, concentration.astype(np.float32))


def _under_normal(
    new: NewDocuments, inverse: NDArray, query: Query, likelihoods: NDArray, repeats: NDArray
) -> NDArray:
    """Every query gets the same random numbers, so its answer is the same alone and in a batch."""
    mean = new.location(query).astype(float)
    start = fold_in(likelihoods, repeats, np.full(len(mean), STARTING_CONCENTRATION, np.float32))
    return _sample_mixture(
        np.random.default_rng(0), likelihoods, repeats, mean, inverse, np.log(start) - mean
    )


@njit(cache=True, nogil=True, error_model="numpy")
def _sample_mixture(
    rng: np.random.Generator,
    likelihoods: NDArray,
    repeats: NDArray,
    mean: NDArray,
    inverse: NDArray,
    residuals: NDArray,
) -> NDArray:
    """Gibbs sampling of one document's topics and log weights. A short text gets more sweeps."""
    kept = KEPT_SWEEPS * max(1, int(200 / (repeats.sum() + 20)))
    total = np.zeros(len(mean))
    for sweep in range(SETTLING_SWEEPS + kept):
        mixture = np.exp(mean + residuals - np.max(mean + residuals))
        mixture /= mixture.sum()
        if sweep >= SETTLING_SWEEPS:
            total += mixture
        counts = _draw_counts(rng, likelihoods, repeats, mixture)
        rates = rng.standard_gamma(counts.sum()) * mixture
        move_log_weights(rng, residuals[None], inverse, counts[None], rates[None])
    return total / kept


@njit(cache=True, nogil=True, error_model="numpy")
def _draw_counts(
    rng: np.random.Generator, likelihoods: NDArray, repeats: NDArray, mixture: NDArray
) -> NDArray:
    counts, cumulative = np.zeros(len(mixture)), np.empty(len(mixture))
    for token in range(len(likelihoods)):
        total = 0.0
        for topic in range(len(mixture)):
            total += mixture[topic] * likelihoods[token, topic]
            cumulative[topic] = total
        for _ in range(int(repeats[token]) if total > 0 else 0):
            point, passed = rng.random() * total, 0
            for topic in range(len(mixture) - 1):
                passed += cumulative[topic] <= point
            counts[passed] += 1
    return counts
