from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import betabinom, chisquare
from support.corpora import planted

import citezoo
from citezoo.evaluation.predictive import Urns, predictive_check
from citezoo.inference.runs.footprints import measure

QUICK = {"chains": 2, "warmup": 60, "draws": 30}


def test_measure_counts_each_pair_once():
    distinct, spread = measure(np.array([0, 0, 0, 1, 2]), np.array([5, 5, 7, 5, 9]), documents=3)
    assert (list(distinct), list(spread)) == ([2, 1, 1], [0, 2, 1, 0])


def test_an_urn_draws_from_the_dirichlet_multinomial():
    rng, count = np.random.default_rng(0), 5_000
    rows = rng.permutation(np.repeat(np.arange(count), 6))
    drawn = Urns(np.tile([0.25, 0, 0.75], (count, 1)), 4.0).draw(rows, rng)
    firsts = np.bincount(np.bincount(rows, drawn == 0).astype(int), minlength=7)
    assert 1 not in drawn
    assert chisquare(firsts, count * betabinom(6, 1, 3).pmf(range(7))).pvalue > 0.001


def test_a_true_model_passes_and_bursts_of_words_do_not():
    corpus = planted()
    bursty = replace(corpus, words=np.repeat(corpus.words[::2], 2))
    passed, failed = (
        predictive_check(citezoo.fit("lda", x, 4, **QUICK).posterior).summary().iloc[0]
        for x in (corpus, bursty)
    )
    assert passed["observed"] == pytest.approx(passed["replicated"], rel=0.05)
    assert failed["observed"] < 0.85 * failed["lowest"]


def test_each_model_is_checked_on_the_tokens_that_it_observes(tmp_path):
    corpus = planted()
    contexts = corpus.contexts()
    citations = {"link-lda": len(corpus.links), "cite-lda": len(contexts.near) + len(contexts.bare_links)}
    for model, tokens in citations.items():
        citezoo.fit(model, corpus, 2, chains=1, warmup=0, draws=1, out=tmp_path / model)
        check = predictive_check(citezoo.Fit.load(tmp_path / model).posterior, "topic_links")
        assert check.observed.lengths.sum() == tokens
        assert check.observed.distinct.sum() == len(corpus.links)
    with pytest.raises(ValueError, match="tables to check are: topic_words"):
        predictive_check(citezoo.fit("lda", corpus, 2, warmup=0, draws=1).posterior, "topic_links")
