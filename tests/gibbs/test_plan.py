"""Whatever the corpus, the plan holds every token once, and the counts follow the topics."""

from functools import partial

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from citezoo import Corpus, models
from citezoo.inference.gibbs.engine import Gibbs
from citezoo.inference.tracing.reader import read_structure


def random_corpus(rng, documents):
    texts = [[f"w{word}" for word in rng.zipf(1.5, rng.integers(12)) % 40] for _ in range(documents)]
    texts[0].append("w0")
    pairs = [(1, 0), *rng.integers(documents, size=(documents, 2)).tolist()]
    mentions = [(citing, cited, rng.integers(len(texts[citing]) + 1)) for citing, cited in pairs]
    return Corpus.from_tokens(texts, mentions=mentions, radius=2)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from([models.lda, models.link_plsa_lda, models.cite_plsa_lda]),
    st.sampled_from([2, 9, 400]),
    st.sampled_from([1, 7, 32, 33, 1000]),
    st.integers(1, 3),
    st.integers(0, 99),
)
def test_counts_follow_the_topics_and_no_two_threads_share_a_row(model, documents, topics, threads, seed):
    corpus = random_corpus(np.random.default_rng(seed), documents)
    structure = read_structure(partial(model, corpus, topics), corpus)
    engine = Gibbs(structure, threads)
    np.testing.assert_array_equal(np.sort(engine.plan.order), np.arange(structure.tokens))
    for jobs in engine.plan.rounds:
        rows = np.concatenate([np.unique(job.task.rows) for job in jobs])
        assert len(rows) == len(set(rows))
        for task, _ in jobs:
            for batch in np.split(task.rows, np.cumsum(task.batch_sizes, dtype=int)[:-1]):
                assert batch.size == len(np.unique(batch))

    chain = engine.start(np.array([seed, 0], np.uint32))
    for sweep in range(3):
        chain.warm_step(sweep)
    for name, table in structure.tables.items():
        expected = np.zeros((table.items, topics), int)
        for group in structure.groups:
            if (items := group.items(name)) is not None:
                np.add.at(expected, (items, chain.assignments()[group.mixture.site]), 1)
        np.testing.assert_array_equal(chain.snapshot()[name].toarray(), expected)
