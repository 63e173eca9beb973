"""Infer a new document's mixture in a model with sources or a tree."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, softmax, xlogy

from citezoo.corpus import Query
from citezoo.inference.engine import DOC_NODES, TREE
from citezoo.inference.results.fold_in import fold_in
from citezoo.inference.structure import TOPIC_WORDS
from citezoo.models.authors import Authorship

if TYPE_CHECKING:
    from citezoo.inference.results.new_documents import FoldIn
    from citezoo.inference.results.posterior import Posterior


def from_sources(posterior: "Posterior") -> list["FoldIn"]:
    """The words decide, from a prior halfway between a typical document and the query's known sources."""
    name = posterior.schema.parts["sources"]["mixtures"]
    axis = posterior.schema.axes.get(name)
    authors = Authorship.of(posterior.corpus) if axis == "author" else None

    def infer(chain: int, query: Query, likelihoods: NDArray, repeats: NDArray) -> NDArray:
        prior = posterior.doc_prior[chain]
        known = authors.known(query.authors) if authors else query.cites if axis == "document" else []
        if len(known):
            prior = (prior + prior.sum() * posterior.tables[name][chain, known].mean(axis=0)) / 2
        return fold_in(likelihoods, repeats, prior)

    return [partial(infer, chain) for chain in range(posterior.chains)]


class FittedTree:
    """One chain's tree, under the posterior's numbering of the topics."""

    def __init__(self, posterior: "Posterior", chain: int) -> None:
        levels = posterior.mean(TREE)[chain]
        self.on_path = levels > 0
        self.paths = np.argsort(levels, axis=1)[:, -self.on_path[0].sum() :]
        """Paths × levels."""
        self.parents = np.full(posterior.topics, -1)
        self.parents[self.paths[:, 1:]] = self.paths[:, :-1]
        self.doc_nodes = posterior.mean(DOC_NODES)[chain]
        self._takers = self.doc_nodes[:, self.paths[:, -1]].sum(axis=0)
        self._prior, self._words = posterior.doc_prior[chain], posterior.tables[TOPIC_WORDS][chain]

    def mixture(self, query: Query, likelihoods: NDArray, repeats: NDArray) -> NDArray:
        """The mixture on each path, averaged by the paths' probabilities."""
        chances, shares = self._place(likelihoods, repeats)
        return np.bincount(self.paths.ravel(), (chances[:, None] * shares).ravel(), len(self.parents))

    def nodes(self, query: Query) -> NDArray:
        """The probability that the query's path passes through each node."""
        if query.row is not None and not len(query.spots):
            return self.doc_nodes[query.row]
        words, repeats = np.unique(query.words, return_counts=True)
        return self._place(self._words[words], repeats.astype(np.float32))[0] @ self.on_path

    def _place(self, likelihoods: NDArray, repeats: NDArray) -> tuple[NDArray, NDArray]:
        """Each path's probability, by a variational bound on its evidence, and its mixture of levels."""
        logs, shares = np.log1p(self._takers), np.empty(self.paths.shape)
        for number, path in enumerate(self.paths):
            on_path, prior = likelihoods.take(path, axis=1), self._prior[path]
            shares[number] = fold_in(on_path, repeats, prior)
            counts = np.maximum(shares[number] * (repeats.sum() + prior.sum()) - prior, 0)
            levels = np.sum(gammaln(prior + counts) - gammaln(prior) - xlogy(counts, shares[number]))
            levels += gammaln(prior.sum()) - gammaln(prior.sum() + counts.sum())
            logs[number] += repeats @ np.log(on_path @ shares[number]) + levels
        return softmax(logs), shares
