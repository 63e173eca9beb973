"""Simulation from a prior, and the comparison of priors."""

import numpy as np
import numpyro
import pytest
from matplotlib.figure import Figure

import citezoo
from citezoo import models, priors

LIKE = citezoo.blank_corpus(documents=30, length=60, words=40)
# Topic k has only the words whose number is k modulo 2, and cites only the documents whose row is.
PARITY = {
    "topic_words": np.where(np.arange(40) % 2 == [[0], [1]], 5, 1e-6),
    "topic_links": np.where(np.arange(30) % 2 == [[0], [1]], 5, 1e-6),
    "doc_topics": 1e-6,
}


@pytest.mark.parametrize("model", ["link-lda", "cite-lda", "link-plsa-lda", "cite-plsa-lda"])
def test_simulated_words_and_links_follow_the_simulated_tables(model):
    simulation = citezoo.simulate(model, LIKE, 2, priors=PARITY)
    corpus, topic = simulation.corpus, simulation.sites["doc_topics"].argmax(axis=1)
    if "plsa" in model:
        topic[0] = 0  # It cites nothing, so it holds the pool's words that land in it.
    assert np.array_equal(corpus.words % 2, topic[corpus.tokens().document])
    assert np.array_equal(corpus.links[:, 1] % 2, topic[corpus.links[:, 0]])
    assert np.array_equal(corpus.lengths[1:], LIKE.lengths[1:])
    assert len(corpus.links) > 0.8 * len(LIKE.links)
    assert set(topic) == {0, 1}


def test_word_frequencies_follow_their_topics():
    sites = citezoo.simulate("lda", citezoo.blank_corpus(100, 400, 5), 2, priors={"topic_words": 1}).sites
    for topic, expected in enumerate(sites["topic_words"]):
        words = sites["words"][sites["word_topic"] == topic]
        assert np.bincount(words, minlength=5) / len(words) == pytest.approx(expected, abs=0.02)


def test_a_seed_decides_the_simulation():
    first, again, other = (citezoo.simulate("lda", LIKE, 2, seed=seed).corpus for seed in (1, 1, 2))
    assert first.fingerprint == again.fingerprint != other.fingerprint
    assert np.array_equal(first.links, LIKE.links)


def test_a_model_of_pairs_links_documents_that_share_a_topic():
    simulation = citezoo.simulate("pmtlm", LIKE, 2, priors={"doc_topics": 1e-6})
    citing, cited = simulation.sites["doc_topics"].argmax(axis=1)[simulation.corpus.links.T]
    assert len(citing) > 5
    assert np.array_equal(citing, cited)


def test_what_cannot_be_simulated_is_refused():
    def penalised(corpus, topics):
        models.lda(corpus, topics)
        numpyro.factor("penalty", 1.0)

    with pytest.raises(ValueError, match="'penalty' is a `factor`"):
        citezoo.simulate(penalised, LIKE, 2)
    with pytest.raises(ValueError, match="unexpected keyword argument 'priors'"):
        citezoo.simulate(penalised, LIKE, 2, priors={"doc_topics": 1})


def test_a_comparison_shows_which_prior_suits_the_corpus(corpus):
    candidates = {"flat": {"doc_topics": 1000}, "sampled": {"doc_topics": priors.SampledDirichlet()}}
    compared = citezoo.compare_priors(
        "link-lda", corpus, candidates, 3, chains=2, warmup=200, draws=40, threads=1
    )
    table = compared.table
    assert list(table.index) == ["flat", "sampled"]
    assert table.loc["sampled", "gain_low"] > 0
    assert table.loc["sampled", "gain"] == pytest.approx(table["log_likelihood"].diff().iloc[1])
    assert table.loc["sampled", "npmi"] > table.loc["flat", "npmi"]
    assert set(table["verdict"]) <= {"mixed", "multimodal", "drifting", "undetermined"}

    axes = compared.plot(Figure().subplots(1, 3))
    assert axes[0].get_yticklabels()[1].get_text() == f"sampled ({table.loc['sampled', 'verdict']})"
    assert axes[0].collections[1].get_offsets()[1, 0] == table.loc["sampled", "gain"]


def test_a_comparison_needs_labels(corpus):
    with pytest.raises(ValueError, match="a label"):
        citezoo.compare_priors("lda", corpus, {"doc_topics": 0.1})
