"""How well a model predicts the words of documents that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from citezoo.corpus import Query
from citezoo.inference import TOPIC_WORDS, Posterior
from citezoo.inference.results.fold_in import fold_in_words


@dataclass(frozen=True)
class HeldOut:
    """For each query, the log-likelihood of its scored words, and how many they are."""

    totals: NDArray[np.float64]
    tokens: NDArray[np.int64]

    @property
    def per_token(self) -> float:
        """The log-likelihood of a word, in nats."""
        return float(self.totals.sum() / self.tokens.sum())

    @property
    def perplexity(self) -> float:
        return float(np.exp(-self.per_token))


def completion(posterior: Posterior, queries: Sequence[Query], seed: int = 0) -> HeldOut:
    """Infer each query's mixture from a random half of its words, and score the other half.

    The halves depend only on the queries and the seed, so every model is scored on the same words.
    No model sees a query's references. The chains' probabilities are averaged before the logarithm.
    """
    _check_unseen(posterior, queries)
    return _complete(posterior.tables[TOPIC_WORDS], lambda seen: posterior.infer([seen])[:, 0], queries, seed)


def completion_of_topics(
    topic_words: ArrayLike, prior: ArrayLike, queries: Sequence[Query], seed: int = 0
) -> HeldOut:
    """As `completion`, for topics from anywhere, such as another library.

    Args:
        topic_words: Words × topics, or chains × words × topics, in the order of the corpus's vocabulary.
        prior: The Dirichlet on a document's mixture: a number, one for each topic, or chains × topics.
    """
    tables = np.array(topic_words, np.float32, ndmin=3, order="C")
    if not np.allclose(tables.sum(axis=1, dtype=float), 1, atol=1e-3):
        raise ValueError("Give the topics as words × topics, with each column summing to one.")
    priors = np.array(np.broadcast_to(prior, (len(tables), tables.shape[2])), np.float32, order="C")

    def infer(seen: Query) -> NDArray:
        return fold_in_words(tables, priors, *np.unique(seen.words, return_counts=True))

    return _complete(tables, infer, queries, seed)


def kataria(posterior: Posterior, queries: Sequence[Query], seed: int = 0, sweeps: int = 20) -> HeldOut:
    """The estimator of Kataria et al. (2010, eq. 7 to 10), which scores the words that it has just fitted.

    Each chain's Gibbs state is extended with the queries' words, and their counts enter both θ and φ.
    That flatters every model, and one with more topics most. Use it only to compare with the paper.
    """
    _check_unseen(posterior, queries)
    beta = posterior.settings.priors.get(TOPIC_WORDS)
    if not isinstance(beta, Real) or not any(posterior.snapshots[0]):
        raise ValueError("Kataria's estimator needs a Gibbs fit with a number as the prior of topic_words.")
    lengths = np.array([len(query.words) for query in queries])
    words = np.concatenate([query.words for query in queries])
    documents = np.repeat(np.arange(len(queries)), lengths)
    rng, probability = np.random.default_rng(seed), np.zeros(len(words))
    for chain, alpha in enumerate(posterior.doc_prior):
        word_counts = posterior.counts(TOPIC_WORDS, chain)[-1].toarray() + float(beta)
        document_counts = np.tile(alpha.astype(float), (len(queries), 1))
        probability += _fit_and_score(documents, words, document_counts, word_counts, sweeps, rng)
    totals = np.bincount(documents, np.log(probability / posterior.chains), len(queries))
    return HeldOut(totals.astype(float), lengths)


def _check_unseen(posterior: Posterior, queries: Sequence[Query]) -> None:
    if TOPIC_WORDS not in posterior.tables:
        raise ValueError(f"{posterior.settings.model} has no table of words, so it cannot predict them.")
    if seen := [query.id for query in queries if query.row is not None]:
        raise ValueError(
            f"{seen[0]!r} is a training document. Likelihood needs a split that holds texts out."
        )
    if not any(len(query.words) for query in queries):
        raise ValueError("No held-out document has a word that the training side knows.")


def _complete(
    tables: NDArray, infer: Callable[[Query], NDArray], queries: Sequence[Query], seed: int
) -> HeldOut:
    rng = np.random.default_rng(seed)
    totals, tokens = np.zeros(len(queries)), np.zeros(len(queries), np.int64)
    for number, query in enumerate(queries):
        is_seen = rng.permutation(len(query.words)) < len(query.words) // 2
        seen = replace(query, words=query.words[is_seen], cites=query.cites[:0], mentions=query.mentions[:0])
        words, repeats = np.unique(query.words[~is_seen], return_counts=True)
        probability = np.einsum("cwk,ck->w", tables[:, words], infer(seen), dtype=float) / len(tables)
        totals[number], tokens[number] = repeats @ np.log(probability), repeats.sum()
    return HeldOut(totals, tokens)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _fit_and_score(
    documents: NDArray,
    words: NDArray,
    document_counts: NDArray,
    word_counts: NDArray,
    sweeps: int,
    rng: np.random.Generator,
) -> NDArray:
    """Add the tokens to the counts (priors included), sweep them, and return their probabilities."""
    size = word_counts.shape[1]
    totals, weights = word_counts.sum(axis=0), np.empty(size)
    topics = rng.integers(0, size, len(words))
    for token, topic in enumerate(topics):
        _add(document_counts[documents[token]], word_counts[words[token]], totals, topic, 1)
    for _ in range(sweeps):
        for token in range(len(words)):
            theta, phi = document_counts[documents[token]], word_counts[words[token]]
            _add(theta, phi, totals, topics[token], -1)
            point, topic = rng.random() * _weigh(theta, phi, totals, weights), 0
            while topic < size - 1 and point >= weights[topic]:
                point -= weights[topic]
                topic += 1
            topics[token] = topic
            _add(theta, phi, totals, topic, 1)

    lengths, probability = document_counts.sum(axis=1), np.empty(len(words))
    for token, document in enumerate(documents):
        total = _weigh(document_counts[document], word_counts[words[token]], totals, weights)
        probability[token] = total / lengths[document]
    return probability


@njit(inline="always")
def _add(theta: NDArray, phi: NDArray, totals: NDArray, topic: int, change: int) -> None:
    theta[topic] += change
    phi[topic] += change
    totals[topic] += change


@njit(inline="always")
def _weigh(theta: NDArray, phi: NDArray, totals: NDArray, weights: NDArray) -> float:
    total = 0.0
    for topic in range(len(weights)):
        weights[topic] = theta[topic] * phi[topic] / totals[topic]
        total += weights[topic]
    return total
