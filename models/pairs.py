"""Distributions of a whole undirected graph, in which each pair of documents may be linked.

The observed value is the list of linked pairs. None of them lists the pairs that are not linked.
"""

from collections.abc import Sequence
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpy.typing import NDArray
from numpyro.distributions import Bernoulli, Beta, Distribution, constraints
from scipy.special import expit

from citezoo.corpus import Corpus
from citezoo.corpus.checks import positive


class Pairs(Distribution):
    """A distribution over the links among all pairs of documents."""

    support = constraints.nonnegative_integer
    kind: ClassVar[str]
    """The name under which a saved fit remembers how to score a pair."""

    def sample(self, key: jax.Array | None, sample_shape: tuple[int, ...] = ()) -> jax.Array:
        raise ValueError("A graph has no fixed shape to sample. `citezoo.simulate` draws one.")

    def link_probabilities(self, documents: int, rows: Any = slice(None)) -> NDArray:
        """The probability that each of `rows` links with each document. This is for simulation alone."""
        raise NotImplementedError


def link(name: str, pairs: Pairs, corpus: Corpus) -> None:
    """Observe the corpus's links, without their direction."""
    numpyro.sample(name, pairs, obs=linked_pairs(corpus))


def linked_pairs(corpus: Corpus) -> NDArray[np.int32]:
    """Each linked pair once, the lower row first."""
    return np.unique(np.sort(corpus.links, axis=1), axis=0)


def pairs_among(documents: Any) -> Any:
    return documents * (documents - 1) // 2


def density_prior(corpus: Corpus) -> Beta:
    """A prior on the probability of a link that is worth one link, at about the corpus's own density."""
    return Beta(1.0, max(1.0, pairs_among(len(corpus)) / len(corpus.links)))


class NonLinks:
    """A fixed random sample of a corpus's unlinked pairs, about `per_link` for each linked one."""

    def __init__(self, corpus: Corpus, per_link: float) -> None:
        positive("non_links", per_link)
        lower, higher = linked_pairs(corpus).astype(np.int64).T
        total = pairs_among(len(corpus))
        size = min(total, int(np.ceil(per_link * len(lower))))
        # Pairs are numbered along the rows of a triangle.
        numbers = np.setdiff1d(
            np.random.default_rng(0).choice(total, size, replace=False), pairs_among(higher) + lower
        )
        higher = np.searchsorted(pairs_among(np.arange(len(corpus))), numbers, side="right") - 1
        self.pairs = np.column_stack([numbers - pairs_among(higher), higher]).astype(np.int32)
        self.stands_for = total / size
        """How many unlinked pairs each of these stands for."""


class PoissonLinks(Pairs):
    """The number of links between d and e is Poisson(S_d S_e Σ_k θ_dk θ_ek η_k).

    `volumes` is the number of links that each topic expects, which is η_k (Σ_d S_d θ_dk)² / 2.
    So the pairs with no link enter through that sum alone.
    """

    kind = "poisson"

    def __init__(self, mixtures: Any, volumes: Any, propensities: Any = None) -> None:
        self.mixtures, self.volumes, self.propensities = mixtures, volumes, propensities
        super().__init__()

    def log_prob(self, value: Any) -> jax.Array:
        ends = self._ends()
        rates = 2 * (ends[value[:, 0]] * ends[value[:, 1]]) @ self.volumes
        return jnp.log(rates).sum() - self.volumes.sum()

    def link_probabilities(self, documents: int, rows: Any = slice(None)) -> NDArray:
        ends = np.asarray(self._ends())
        return -np.expm1(-2 * (ends[rows] * np.asarray(self.volumes)) @ ends.T)

    def _ends(self) -> jax.Array:
        ends = self.mixtures if self.propensities is None else self.mixtures * self.propensities[:, None]
        return jnp.asarray(ends / ends.sum(axis=0))


class ExponentialLinks(Pairs):
    """A link has probability exp(η·(z̄_d ∘ z̄_e) + ν), where z̄ is a document's share of tokens in each topic.

    Two documents wholly in topic k link with probability `within[k]` = exp(η_k + ν), and two with
    no topic in common with probability `between` = exp(ν). The log probability of a non-link is
    interpolated between those two cases, as Chang and Blei do, and summed over a sample of the non-links.
    """

    kind = "exponential"

    def __init__(self, topic: Any, document: NDArray, within: Any, between: Any, sample: NonLinks) -> None:
        self.topic, self.document, self.within, self.between = topic, document, within, between
        self.non_links = sample
        super().__init__()

    def log_prob(self, value: Any) -> jax.Array:
        shares = self._shares(np.append(value, self.non_links.pairs).max() + 1)

        def total(pairs: NDArray, within: jax.Array, between: jax.Array) -> jax.Array:
            overlap = (shares[pairs[:, 0]] * shares[pairs[:, 1]]).sum(axis=0)
            return overlap @ within + (len(pairs) - overlap.sum()) * between

        linked = total(value, jnp.log(self.within), jnp.log(self.between))
        unlinked = total(self.non_links.pairs, jnp.log1p(-self.within), jnp.log1p(-self.between))
        return linked + self.non_links.stands_for * unlinked

    def link_probabilities(self, documents: int, rows: Any = slice(None)) -> NDArray:
        shares, intercept = np.asarray(self._shares(documents)), np.log(self.between)
        return np.exp((shares[rows] * (np.log(self.within) - intercept)) @ shares.T + intercept)

    def _shares(self, documents: int) -> jax.Array:
        if jnp.shape(self.topic) != self.document.shape:
            raise ValueError(
                "Mean assignments tie a document's topics together, so they cannot be enumerated."
            )
        lengths = np.bincount(self.document, minlength=documents)
        shares = jnp.zeros((len(lengths), len(self.within)))
        return shares.at[self.document, self.topic].add(1 / lengths[self.document])


class LogisticLinks(Pairs):
    """A link's log odds are an intercept plus a weighted sum of similarities.

    A similarity is the dot product of the two documents' rows of one of `tables`, and `rows` gives each
    document's row in each. `weights` has the intercept last. Only a sample of the unlinked pairs is
    observed, and the intercept is corrected for that.
    """

    kind = "logistic"

    def __init__(self, tables: Sequence, rows: Sequence[NDArray], weights: Any, sample: NonLinks) -> None:
        self.tables, self.rows, self.weights, self.non_links = tuple(tables), tuple(rows), weights, sample
        super().__init__()

    def log_prob(self, value: Any) -> jax.Array:
        left, right = np.concatenate([value, self.non_links.pairs]).T
        logits = self.weights[-1] + np.log(self.non_links.stands_for)
        for number, (table, rows) in enumerate(zip(self.tables, self.rows, strict=True)):
            logits += self.weights[number] * (table[rows[left]] * table[rows[right]]).sum(axis=1)
        return Bernoulli(logits=logits).log_prob(np.arange(len(left)) < len(value)).sum()

    def link_probabilities(self, documents: int, rows: Any = slice(None)) -> NDArray:
        ends = [np.asarray(table)[own] for table, own in zip(self.tables, self.rows, strict=True)]
        *slopes, intercept = np.asarray(self.weights)
        return expit(intercept + sum(slope * x[rows] @ x.T for slope, x in zip(slopes, ends, strict=True)))
