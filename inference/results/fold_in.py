"""Infer a new document's mixture with the topics fixed."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

MAX_PASSES, TOLERANCE = 50, 1e-3


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def fold_in(
    likelihoods: NDArray[np.float32], repeats: NDArray[np.float32], prior: NDArray[np.float32]
) -> NDArray:
    """The mean mixture of a document that observed row i of `likelihoods`, `repeats[i]` times.

    This is the Gibbs update with expected counts in place of sampled ones (CVB0, Asuncion et al.
    2009). It has no randomness, so a document gets the same answer alone and in a batch.
    """
    tokens, topics = likelihoods.shape
    shares, counts = np.zeros_like(likelihoods), np.zeros(topics, np.float32)
    weights = np.empty(topics, np.float32)
    for number in range(MAX_PASSES):
        # Every token sees the last pass's counts, so their order does not matter.
        before, counts = counts, np.zeros(topics, np.float32)
        for token in range(tokens):
            total = np.float32(0)
            for topic in range(topics):
                others = max(before[topic] - shares[token, topic], np.float32(0))
                weights[topic] = (others + prior[topic]) * likelihoods[token, topic]
                total += weights[topic]
            scale = np.float32(1) / total if total > 0 else total
            for topic in range(topics):
                shares[token, topic] = weights[topic] * scale
                counts[topic] += repeats[token] * shares[token, topic]
        if number and np.abs(counts - before).sum() <= TOLERANCE * counts.sum():
            break
    return (counts + prior) / (counts + prior).sum()


def fold_in_words(tables: NDArray, priors: NDArray, words: NDArray, counts: NDArray) -> NDArray:
    """A text's mixture as chains × topics, from its distinct words and each chain's words × topics."""
    repeats, chains = counts.astype(np.float32), zip(tables, priors, strict=True)
    return np.array([fold_in(table[words], repeats, prior) for table, prior in chains])
