"""The link probability of the models that explain a link by the pair of documents.

Each function takes a posterior and the names of what its link site reads. It returns a function
from a query and its mixtures, as chains × topics, to a score for every document, as chains × documents.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from citezoo.corpus import Query
from citezoo.inference import DOC_TOPICS, Posterior
from citezoo.inference.parts.placing import FittedTree
from citezoo.models.authors import Authorship

PairScorer = Callable[[Query, NDArray], NDArray]


def pair_scorer(posterior: Posterior) -> PairScorer:
    names = posterior.schema.parts["pairs"]
    kinds = {"poisson": _poisson, "exponential": _exponential, "logistic": _logistic, "block": _block}
    if names["kind"] not in kinds:
        raise ValueError(
            f"There is no link probability for {names['kind']!r} links. Try the ranker lda-bayes."
        )
    return kinds[names["kind"]](posterior, names)


def _dots(documents: NDArray, query: NDArray) -> NDArray:
    """From chains × documents × columns and chains × columns."""
    return (documents @ query[:, :, None].astype(documents.dtype))[:, :, 0]


def _poisson(posterior: Posterior, names: dict[str, Any]) -> PairScorer:
    """The expected number of links, for a query of average propensity."""
    ends = posterior.doc_topics
    if "propensities" in names:
        ends = ends * posterior.mean(names["propensities"])[:, :, None].astype(np.float32)
    densities = 2 * posterior.mean(names["volumes"]) / ends.sum(axis=1, dtype=float) ** 2
    return lambda _, mixtures: _dots(ends, densities * mixtures)


def _exponential(posterior: Posterior, names: dict[str, Any]) -> PairScorer:
    intercept = np.log(posterior.mean(names["between"]))[:, None]
    slopes = np.log(posterior.mean(names["within"])) - intercept
    return lambda _, mixtures: np.exp(_dots(posterior.doc_topics, slopes * mixtures) + intercept)


def _logistic(posterior: Posterior, names: dict[str, Any]) -> PairScorer:
    weights = posterior.mean(names["weights"]).T[:, :, None]
    similarities = [_similarity(posterior, name) for name in names["tables"]]

    def score(query: Query, mixtures: NDArray) -> NDArray:
        terms = [similarity(query, mixtures) for similarity in similarities]
        return expit((weights[:-1] * terms).sum(axis=0) + weights[-1])

    return score


def _similarity(posterior: Posterior, name: str) -> PairScorer:
    """A query whose first author is new gets the average document's row of a table over the authors."""
    if name == DOC_TOPICS:
        return lambda _, mixtures: _dots(posterior.doc_topics, mixtures)
    if (posterior.schema.dims | posterior.schema.means).get(name, [None])[0] != "author":
        raise ValueError(
            f"A query has no row in {name!r}, so it has no link probability. Try the ranker lda-bayes."
        )
    authors, table = Authorship.of(posterior.corpus), posterior.mean(name)
    documents = table[:, authors.first]
    average = documents.mean(axis=1)

    def similarity(query: Query, _: NDArray) -> NDArray:
        known = authors.known(query.authors[:1]) if query.row is None else [authors.first[query.row]]
        return _dots(documents, table[:, known[0]] if known else average)

    return similarity


def _block(posterior: Posterior, names: dict[str, Any]) -> PairScorer:
    """The deepest shared node's density is the sum of every shared node's rise over its parent."""
    trees, densities = (
        [FittedTree(posterior, c) for c in range(posterior.chains)],
        posterior.mean(names["densities"]),
    )
    rises = [
        x - np.where(tree.parents < 0, 0, x[tree.parents]) for tree, x in zip(trees, densities, strict=True)
    ]
    return lambda query, _: np.array(
        [tree.doc_nodes @ (rise * tree.nodes(query)) for tree, rise in zip(trees, rises, strict=True)]
    )
