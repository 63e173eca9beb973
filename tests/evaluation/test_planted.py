"""On data whose story is known, the comparisons reach the right conclusions."""

from dataclasses import replace

import numpy as np
import pytest

import citezoo

QUICK = {"chains": 1, "warmup": 130, "draws": 20, "threads": 1}


def from_lda(topics, seed, documents=150, length=60, words=200):
    rng = np.random.default_rng(seed)
    mixed = rng.dirichlet([0.1] * topics, documents) @ rng.dirichlet([0.05] * words, topics)
    return citezoo.Corpus.from_tokens([[f"w{w}" for w in rng.choice(words, length, p=row)] for row in mixed])


def with_contexts(seed, topics=10, sources=300, reports=200, passages=3, length=12):
    """Each passage of a report has its own topic, and cites a source of that topic in its middle.

    A source is cited so rarely that only the words around its mentions tell what it is cited for.
    """
    rng = np.random.default_rng(seed)
    tokens, mentions = [[] for _ in range(sources)], []
    for report in range(sources, sources + reports):
        themes = rng.choice(topics, passages, replace=False)
        tokens.append([f"t{theme}_{word}" for theme in themes for word in rng.integers(6, size=length)])
        for number, theme in enumerate(themes):
            mentions.append(
                (report, rng.choice(range(theme, sources, topics)), (number * 2 + 1) * length // 2)
            )
    return citezoo.Corpus.from_tokens(tokens, mentions=mentions, radius=1)


def shuffled(corpus):
    """The same texts, links and places, but each document's mentions are dealt anew to its links."""
    rng = np.random.default_rng(0)
    link, position = corpus.mentions.T
    citing = corpus.links[link, 0]
    ordered, dealt = np.argsort(citing, kind="stable"), np.lexsort((rng.random(len(link)), citing))
    return replace(corpus, mentions=np.column_stack([link[ordered], position[dealt]]))


@pytest.mark.parametrize("topics", [3, 6])
def test_held_out_likelihood_picks_the_true_number_of_topics(topics):
    choice = citezoo.choose("lda", from_lda(topics, seed=0), [2, 3, 5, 6, 9], repeats=3, **QUICK)
    assert choice.topics == topics


def test_cite_lda_beats_link_lda_only_if_contexts_inform():
    def gain(corpus):
        result = citezoo.evaluate(corpus, ["link-lda", "cite-lda"], 10, split="links", share=0.25, **QUICK)
        return result.compare("auc", against="link-lda").set_index("method").loc["cite-lda"]

    corpus = with_contexts(seed=0)
    assert gain(corpus)["low"] > 0
    assert gain(shuffled(corpus))["low"] < 0
