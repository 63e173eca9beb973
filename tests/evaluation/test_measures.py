from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from citezoo.corpus import Corpus
from citezoo.corpus.splits import hide_links, hold_out
from citezoo.evaluation.measures import (
    coherence,
    completion,
    completion_of_topics,
    estimate,
    kataria,
    label_nmi,
    topic_coherence,
)
from citezoo.inference import sample

QUICK = {"chains": 2, "warmup": 20, "draws": 5, "threads": 1}


@pytest.fixture(scope="module")
def corpus():
    rng = np.random.default_rng(0)
    texts = [[f"{'abc'[row % 3]}{word}" for word in rng.integers(8, size=21)] for row in range(30)]
    return Corpus.from_tokens(texts, links=[(row, row - 3) for row in range(3, 30)])


@pytest.fixture(scope="module")
def split(corpus):
    return hold_out(corpus)


@pytest.fixture(scope="module")
def queries(split):
    return [case.query for case in split.cases]


def test_completion_of_a_worked_case():
    # Two words of four are seen, and only topic 0 can give them, so θ is (2 + 1, 0 + 1) / 4.
    query = Corpus.from_tokens([["a", "b", "c"]]).encode("a a a a")
    held_out = completion_of_topics([[0.5, 0], [0.5, 0], [0, 1]], 1.0, [query])
    assert held_out.tokens == [2]
    assert held_out.perplexity == pytest.approx(1 / (0.75 * 0.5))


def test_completion_never_sees_the_words_that_it_scores():
    # Each word has a topic of its own, so a word that was not seen has only its prior.
    query = Corpus.from_tokens([list("abcd")]).encode("a b c d")
    assert completion_of_topics(np.eye(4), 0.5, [query]).per_token == pytest.approx(np.log(0.5 / 4))


def test_chains_are_pooled_before_the_logarithm():
    query = Corpus.from_tokens([["a", "b"]]).encode("a a")
    assert completion_of_topics([[[0.9], [0.1]], [[0.1], [0.9]]], 1, [query]).perplexity == pytest.approx(2)


def test_a_posterior_and_its_bare_topics_score_alike_and_ignore_references(split, queries):
    posterior = sample("link-lda", split.train, 3, **QUICK)
    expected = completion_of_topics(posterior.tables["topic_words"], posterior.doc_prior, queries)
    citing = [replace(query, cites=np.arange(9, dtype=np.int32)) for query in queries]
    assert completion(posterior, citing).totals == pytest.approx(expected.totals)
    assert 8 < expected.perplexity < 9.5
    assert kataria(posterior, queries).per_token > expected.per_token
    assert (topic_coherence(posterior, 5)["npmi"] > 0.5).all()


def test_katarias_estimator_counts_the_test_words(split, queries):
    words = np.concatenate([query.words for query in queries])
    counts = np.bincount(np.concatenate([split.train.words, words])) + 0.01
    posterior = sample("lda", split.train, 1, priors={"topic_words": 0.01}, **QUICK)
    assert kataria(posterior, queries).per_token == pytest.approx(np.log(counts / counts.sum())[words].mean())


def test_likelihood_refuses_what_it_cannot_score(corpus, queries):
    split = hide_links(corpus)
    with pytest.raises(ValueError, match="is a training document"):
        completion(sample("lda", split.train, 2, **QUICK), [case.query for case in split.cases])
    with pytest.raises(ValueError, match="words × topics"):
        completion_of_topics(np.full((2, 24), 1 / 24), 0.1, queries)


def test_coherence_of_a_worked_case():
    corpus = Corpus.from_tokens([["a", "b", "a"], ["a", "b"], ["a"], ["c"]])
    expected = {"pmi": np.log(3 / 2.5), "npmi": np.log(0.5 / 0.375) / np.log(2), "mimno": np.log(3 / 3)}
    found = coherence(corpus, [["a", "b"], ["b", "a"]])
    assert found.loc[0].to_dict() == pytest.approx(expected)
    assert found.loc[1, "mimno"] == pytest.approx(np.log(3 / 2))


def test_an_absent_word_is_finite_and_does_not_look_coherent(corpus):
    found = coherence(corpus, [["a0", "a1"], ["a0", "absent"], ["absent", "a0"], ["absent", "gone"]])
    assert np.isfinite(found).all(axis=None)
    assert (found.loc[1:] < found.loc[0]).all(axis=None)


def test_npmi_agrees_with_gensim(corpus):
    gensim = pytest.importorskip("gensim")
    texts = [[corpus.vocabulary[word] for word in corpus.query(row).words] for row in range(len(corpus))]
    topics = [["a0", "a1", "a2", "a3"], ["a0", "b1", "c2", "c3"]]
    # A window longer than any text counts whole documents.
    theirs = gensim.models.CoherenceModel(
        topics=topics,
        texts=texts,
        dictionary=gensim.corpora.Dictionary(texts),
        coherence="c_npmi",
        window_size=100,
        processes=1,
    )
    assert list(coherence(corpus, topics)["npmi"]) == pytest.approx(theirs.get_coherence_per_topic())


def test_nmi_of_a_worked_case_leaves_out_documents_without_a_label():
    mixtures = np.eye(3)[[0, 0, 1, 2, 1]]
    # The topics determine the labels, so the mutual information is 1 bit; the entropies are 1 and 1.5.
    assert label_nmi(mixtures, ["x", "x", "y", "y", None]) == pytest.approx(1 / 1.25)
    with pytest.raises(ValueError, match="needs labels"):
        label_nmi(mixtures, [None] * 5)


def test_the_paired_test_agrees_with_scipy():
    a, b = np.random.default_rng(0).normal(size=(2, 9))
    theirs = stats.ttest_rel(a, b)
    assert estimate(a - b) == pytest.approx(((a - b).mean(), *theirs.confidence_interval(), theirs.pvalue))
    widened = estimate(a - b, overlap=1 / 3)
    assert widened.high - widened.low == pytest.approx(2 * np.ptp(theirs.confidence_interval()))


def test_the_interval_of_a_weighted_mean_covers():
    rng = np.random.default_rng(0)
    found = [estimate(rng.normal(size=200), rng.exponential(size=200)) for _ in range(400)]
    assert 0.92 < np.mean([each.low < 0 < each.high for each in found]) < 0.98


def test_estimates_of_too_little():
    assert np.isnan(estimate([1.0, np.nan]).low)
    assert estimate([0, 0, 0]).p == 1
