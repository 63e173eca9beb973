"""Geweke's test: sweeps that alternate with fresh data must keep the prior over topics and data."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from citezoo import Corpus, models
from citezoo.inference.gibbs.engine import Gibbs
from citezoo.inference.tracing.reader import read_structure

TOPICS, ROUNDS, BATCHES = 125, 3_000, 30


def categorical(rng, table, rows):
    return (table.cumsum(axis=1)[rows, :-1] < rng.random((len(rows), 1))).sum(axis=1).astype(np.int32)


def draw_tables(rng, structure, is_mixture):
    tables = {}
    for name, table in structure.tables.items():
        if table.is_mixture == is_mixture:
            gammas = rng.gamma(np.broadcast_to(table.concentration, (table.items, TOPICS))) + 1e-300
            gammas = gammas if is_mixture else gammas.T
            tables[name] = gammas / gammas.sum(axis=1, keepdims=True)
    return tables


def prior_topics(rng, structure):
    tables = draw_tables(rng, structure, is_mixture=True)
    return np.concatenate(
        [categorical(rng, tables[g.mixture.table], g.mixture.item) for g in structure.groups]
    )


def with_fresh_data(rng, structure, topics):
    tables, by_site, groups = draw_tables(rng, structure, is_mixture=False), structure.by_site(topics), []
    for group in structure.groups:
        rows = by_site[group.mixture.site]
        emissions = (replace(e, item=categorical(rng, tables[e.table], rows)) for e in group.emissions)
        groups.append(replace(group, emissions=tuple(emissions)))
    return replace(structure, groups=tuple(groups))


def statistics(structure, topics):
    words = np.concatenate([group.items("topic_words") for group in structure.groups])
    same_topic, same_word = topics[:, None] == topics, words[:, None] == words
    blocks = np.bincount(topics // 32, minlength=4)
    return [len(set(topics)), same_topic.sum(), (same_topic & same_word).sum(), (topics % 32).mean(), *blocks]


@pytest.mark.parametrize("model", [models.lda, models.cite_plsa_lda])
def test_sweeps_keep_the_joint_distribution_at_125_topics(model):
    corpus = Corpus.from_tokens([list("abcab"), list("cca")], mentions=[(0, 1, 2)], radius=1)
    priors = {"doc_topics": np.linspace(0.01, 0.08, TOPICS), "topic_words": 0.4}
    structure = read_structure(partial(model, corpus, TOPICS, priors), corpus)
    rng, forward, chained = np.random.default_rng(0), [], []
    topics = prior_topics(rng, structure)
    for sweep in range(ROUNDS):
        fresh = prior_topics(rng, structure)
        forward.append(statistics(with_fresh_data(rng, structure, fresh), fresh))
        observed = with_fresh_data(rng, structure, topics)
        chain = Gibbs(observed).start(np.array([3, 4], np.uint32), {"assignments": topics})
        for step in range(3):
            chain.step(3 * sweep + step)
        topics = chain.state()["assignments"].astype(int)
        chained.append(statistics(observed, topics))

    gaps = (np.array(chained) - forward).reshape(BATCHES, ROUNDS // BATCHES, -1).mean(axis=1)
    assert np.abs(gaps.mean(axis=0) / gaps.std(axis=0, ddof=1) * np.sqrt(BATCHES)).max() < 4.5
