"""Corpora whose right answers are known."""

import numpy as np

from citezoo import Corpus


def tiny():
    """Five words and two links. A word repeats, both links share one spot, and one document is only cited."""
    return Corpus.from_tokens([["a", "a", "b"], ["b"], ["c"]], mentions=[(0, 1, 2), (0, 2, 2)], radius=1)


def planted(topics=4, documents=120, length=40, words_per_topic=12, links=3, purity=0.85, seed=0):
    """Topic k owns the words "tk_…".

    Document d, labelled d % topics, mostly writes on that and cites its like.
    """
    rng = np.random.default_rng(seed)
    main = np.arange(documents) % topics
    strays = rng.integers(topics, size=(documents, length))
    chosen = np.where(rng.random((documents, length)) < purity, main[:, None], strays)
    tokens = [[f"t{topic}_{rng.integers(words_per_topic)}" for topic in row] for row in chosen]
    mentions = [
        (citing, int(cited), int(rng.integers(length)))
        for citing in range(documents)
        for cited in rng.permutation(np.arange(main[citing], citing, topics))[:links]
    ]
    return Corpus.from_tokens(
        tokens,
        mentions=mentions,
        ids=[f"d{row}" for row in range(documents)],
        titles=[f"Paper {row} on topic {topic}" for row, topic in enumerate(main)],
        authors=[
            [f"Author {topic}-{number}" for number in rng.choice(4, 2, replace=False)] for topic in main
        ],
        years=[2000 + 10 * row // documents for row in range(documents)],
        labels=[str(topic) for topic in main],
        radius=3,
    )
