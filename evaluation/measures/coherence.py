"""Whether topics make sense: their words go together, and they agree with known labels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import normalized_mutual_info_score

from citezoo.corpus import Corpus
from citezoo.corpus.checks import whole_number
from citezoo.inference import TOPIC_WORDS, Posterior

# NPMI's customary guard against log 0, as in gensim.
EPSILON = 1e-12


def coherence(corpus: Corpus, topics: Sequence[Sequence[str]]) -> pd.DataFrame:
    """PMI, NPMI and Mimno's coherence of lists of words, best word first, from the documents that share them.

    With D the number of documents that hold a word or a pair, N that of all, and v ranked above w:

    - pmi is the mean over pairs of log (D(v, w) + 1) / (D(v) D(w) / N + 1).
    - npmi is the mean of log p(v, w) / p(v) p(w), divided by -log p(v, w), with p = D / N.
    - mimno is the sum of log (D(v, w) + 1) / D(v), as in Mimno et al. (2011).

    A pair with a word that the corpus lacks has PMI and NPMI 0. For Mimno, an absent v has D(v) = N.
    """
    if any(isinstance(words, str) or len(words) < 2 for words in topics):
        raise ValueError("Give each topic as a list of at least two words.")
    used, columns = np.unique(
        corpus.word_ids(word for words in topics for word in words), return_inverse=True
    )
    holds = (corpus.word_counts[:, np.maximum(used, 0)] > 0).multiply(used >= 0).astype(np.int32).tocsc()
    blocks = (
        holds[:, topic] for topic in np.split(columns, np.cumsum([len(words) for words in topics])[:-1])
    )
    return pd.DataFrame([_cohere((x.T @ x).toarray(), len(corpus)) for x in blocks]).rename_axis("topic")


def topic_coherence(posterior: Posterior, words: int = 10, chain: int | None = None) -> pd.DataFrame:
    """The `coherence` in the fitted corpus of each topic's likeliest words, by consensus or in one chain."""
    table = posterior.table(TOPIC_WORDS) if chain is None else posterior.tables[TOPIC_WORDS][chain]
    top = np.argsort(-table.T, axis=1, kind="stable")[:, : whole_number("words", words, 2)]
    return coherence(posterior.corpus, [[posterior.corpus.vocabulary[word] for word in row] for row in top])


def label_nmi(mixtures: NDArray, labels: Sequence[str | None]) -> float:
    """The normalised mutual information of each document's largest topic and its label, where it has one.

    Args:
        mixtures: Documents × topics, or chains × documents × topics for the mean over the chains.
    """
    rows = [row for row, label in enumerate(labels) if label is not None]
    if not rows:
        raise ValueError("NMI needs labels, and no document has one.")
    known, largest = [labels[row] for row in rows], np.atleast_2d(np.argmax(mixtures, axis=-1))
    return float(np.mean([normalized_mutual_info_score(known, topics[rows]) for topics in largest]))


def _cohere(together: NDArray, documents: int) -> dict[str, float]:
    """The three measures, from the number of documents that hold each pair of one topic's words."""
    higher, lower = np.triu_indices(len(together), 1)
    alone, joint = np.diag(together).astype(float), together[higher, lower]
    expected = alone[higher] * alone[lower] / documents
    # Words that are absent, or both in every document, say nothing about each other.
    telling = (expected > 0) & (joint < documents)
    observed = np.log(joint[telling] / documents + EPSILON)
    return {
        "pmi": np.log((joint + 1) / (expected + 1)).mean(),
        "npmi": (np.log(expected[telling] / documents) / observed - 1).sum() / len(joint),
        "mimno": np.log((joint + 1) / np.where(alone[higher], alone[higher], documents)).sum(),
    }
