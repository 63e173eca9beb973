"""Gibbs sampling for `LogisticLinks`.

The links read the mixtures themselves, so those cannot be collapsed: the sweep holds them as values.
Each row is proposed from the Dirichlet that it would have without links, and the links accept or refuse.
"""

from typing import NamedTuple

import numpy as np
import numpyro.distributions as dist
from numpy.typing import NDArray
from scipy.special import gammaln, logit

from citezoo.inference.engine import Dims
from citezoo.inference.gibbs.chain import GibbsChain
from citezoo.inference.gibbs.engine import Gibbs
from citezoo.inference.parts.graph import Graph
from citezoo.inference.parts.reading import checked_pairs, without_parts
from citezoo.inference.parts.terms import Term
from citezoo.inference.parts.tilted import Tilt, dot_products, move_rows
from citezoo.inference.structure import Arrays, Structure, UnsupportedModelError
from citezoo.inference.updates.update import EVERY_SWEEP, Counts, Update

# A whole row is proposed, then a part of it, which a row with many links is likelier to accept.
PROPOSED_SHARES = (1.0, 0.3)
WEIGHT_STEPS = 3


class Similarity(NamedTuple):
    """A table whose rows the links compare. The chain's state holds its logarithm."""

    term: Term
    table: str | None
    """Its name among the tables that tokens read, if they do."""
    concentration: NDArray
    pairs: NDArray
    graph: Graph


class LogisticGibbs(Gibbs):
    def __init__(self, structure: Structure, threads: int = 1) -> None:
        [links] = structure.parts
        self.links = LinkedMixtures(links, structure)
        super().__init__(without_parts(structure, [*links["tables"], links["weights"]]), threads)
        self.means = {x.term.site: x.term.axes for x in self.links.similarities if not x.table}

    def choose_updates(self) -> list[Update]:
        return [*super().choose_updates(), self.links]

    def chain(self, key: NDArray[np.uint32], topics: NDArray, parameters: Arrays) -> "LogisticChain":
        return LogisticChain(self, key, topics, parameters)


class LogisticChain(GibbsChain):
    engine: LogisticGibbs

    def means(self) -> Arrays:
        return {name: np.exp(self.latents[name]) for name in self.engine.means}

    def concentration(self, name: str) -> NDArray | None:
        known = (x.concentration for x in self.engine.links.similarities if x.table == name)
        return next(known, super().concentration(name))


class LinkedMixtures:
    """The `Update` of the tables that the links compare, and of their weights."""

    sweeps = EVERY_SWEEP

    def __init__(self, links: Term, structure: Structure) -> None:
        if links.weight is not None:
            raise UnsupportedModelError(links.site, "is scaled or masked")
        weights, linked = links.latent("weights"), checked_pairs(links, min(map(len, links["rows"])))
        self.site, self.offset = weights.site, np.log(links["non_links"].stands_for)
        self.centre, self.spread = weights.prior(dist.Normal, "loc", "scale")
        pairs = np.concatenate([linked, links["non_links"].pairs])
        self.signs = np.where(np.arange(len(pairs)) < len(linked), 1.0, -1.0)
        self.density = (len(linked) + 1) / (len(pairs) + 2)

        names = {table.site: name for name, table in structure.tables.items() if table.is_mixture}
        self.similarities = []
        for table, rows in zip(links["tables"], links["rows"], strict=True):
            term = links.require_latent(table, "tables")
            if rows.min() < 0 or rows.max() >= term.shape[0]:
                raise ValueError(
                    f"Site {links.site!r} must index {term.site!r} from 0 to {term.shape[0] - 1}."
                )
            [prior], ends = term.prior(dist.Dirichlet, "concentration"), rows[pairs]
            self.similarities.append(
                Similarity(term, names.get(term.site), prior, ends, Graph.of(ends, len(prior)))
            )
        self.held = {x.table: True for x in self.similarities if x.table}
        self.dims: Dims = {self.site: weights.axes or ("link_term",)}

    def start(self, rng: np.random.Generator) -> Arrays:
        """Even mixtures, and weights under which like goes with like."""
        weights = np.append(np.ones(len(self.similarities)), logit(self.density) - self.offset)
        logs = {x.term.site: np.full(x.term.shape, -np.log(x.term.shape[1])) for x in self.similarities}
        return logs | {self.site: weights}

    def step(self, rng: np.random.Generator, parameters: Arrays, counts: Counts) -> Arrays:
        weights, features, moved = parameters[self.site].astype(np.float64), self._features(parameters), {}
        for number, x in enumerate(self.similarities):
            logs = parameters[x.term.site].astype(np.float64)
            concentration = x.concentration + (counts(x.table).toarray() if x.table else 0)
            rest = weights @ features + self.offset - weights[number] * features[number]
            tilt = Tilt(self.signs, rest, weights[number], features[number])
            for share in PROPOSED_SHARES:
                move_rows(rng, logs, concentration, share, x.graph, tilt)
            moved[x.term.site] = logs
        return moved | {self.site: self._walk(rng, weights, features)}

    def _walk(self, rng: np.random.Generator, weights: NDArray, features: NDArray) -> NDArray:
        """Random-walk Metropolis, with steps shaped by a curvature that does not depend on the weights."""
        curvature = features @ features.T * self.density * (1 - self.density) + np.diag(self.spread**-2)
        steps = rng.multivariate_normal(
            np.zeros(len(weights)), np.linalg.inv(curvature), WEIGHT_STEPS, method="cholesky"
        )
        current = self._log_links(weights, features)
        for step in steps:
            if (proposed := self._log_links(weights + step, features)) > current - rng.standard_exponential():
                weights, current = weights + step, proposed
        return weights

    def _features(self, parameters: Arrays) -> NDArray:
        """Terms × pairs, with the intercept last."""
        dots = [
            dot_products(np.exp(parameters[x.term.site], dtype=np.float64), x.pairs)
            for x in self.similarities
        ]
        return np.array([*dots, np.ones(len(self.signs))])

    def _log_links(self, weights: NDArray, features: NDArray) -> float:
        """The log density of the weights, and of the links given them."""
        prior = np.sum(((weights - self.centre) / self.spread) ** 2 + np.log(2 * np.pi * self.spread**2)) / 2
        margins = self.signs * (weights @ features + self.offset)
        return float(np.sum(np.minimum(margins, 0) - np.log1p(np.exp(-np.abs(margins)))) - prior)

    def values(self, parameters: Arrays) -> Arrays:
        return {x.table: np.exp(parameters[x.term.site]) for x in self.similarities if x.table}

    def log_prior(self, parameters: Arrays) -> float:
        """With the links, and with the tables in the softmax basis."""
        total = self._log_links(parameters[self.site], self._features(parameters))
        for term, _, prior, *_ in self.similarities:
            total += np.sum(prior * parameters[term.site] - gammaln(prior)) + gammaln(prior.sum(axis=1)).sum()
        return float(total)

    def report(self, parameters: Arrays) -> Arrays:
        return {self.site: parameters[self.site]}
