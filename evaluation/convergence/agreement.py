"""How far the chains agree on what a document should cite."""

from itertools import combinations

import numpy as np

from citezoo.evaluation.topics import citations_by_topic
from citezoo.inference import TOPIC_LINKS, Posterior

TOP, DOCUMENTS = 10, 200


def recommendation_agreement(posterior: Posterior) -> float | None:
    """The share of one chain's top ten that stands in another's, over a sample of citing documents.

    None without links or with one chain. What a document already cites is left out.
    """
    corpus = posterior.corpus
    citing, cited = (np.unique(end) for end in corpus.links.T)
    if posterior.chains < 2 or not len(citing):
        return None
    rows = np.random.default_rng(0).permutation(citing)[:DOCUMENTS]
    is_known = (corpus.adjacency[rows][:, cited].toarray() > 0) | (rows[:, None] == cited)

    chosen = np.zeros((posterior.chains, *is_known.shape), bool)
    for chain, mixtures in enumerate(posterior.doc_topics):
        has_table = TOPIC_LINKS in posterior.tables
        weights = posterior.tables[TOPIC_LINKS][chain] if has_table else citations_by_topic(corpus, mixtures)
        scores = np.where(is_known, -np.inf, mixtures[rows] @ weights[cited].T)
        best = np.argpartition(-scores, min(TOP, len(cited)) - 1)[:, :TOP]
        np.put_along_axis(chosen[chain], best, True, axis=1)
    chosen &= ~is_known
    if not chosen.any():
        return None
    return float(np.mean([(one & other).sum() / one.sum() for one, other in combinations(chosen, 2)]))
