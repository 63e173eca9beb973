"""The blocked engine against exhaustive enumeration, and its two kinds of draw."""

from functools import cache, partial

import jax
import numpy as np
import pytest
from scipy import stats
from scipy.special import digamma, polygamma
from support.corpora import tiny
from support.exact import LIMIT, enumerate_model, visit

from citezoo import Corpus, models
from citezoo.inference import sample
from citezoo.inference.blocked.draws import draw_topics, in_blocks, log_gamma
from citezoo.inference.blocked.engine import Blocked
from citezoo.inference.tracing.reader import read_structure

KEY = np.array([1, 2], np.uint32)


@cache
def case(name, topics):
    corpus = tiny() if topics == 2 else Corpus.from_tokens([["a", "a"], ["b"]])
    priors = {
        "doc_topics": np.linspace(0.3, 1.1, topics),
        "topic_words": np.linspace(0.2, 0.7, len(corpus.vocabulary)),
    }
    if name != "lda":
        priors |= {"topic_links": np.linspace(0.6, 0.25, len(corpus)), "pool_topics": np.array([0.9, 0.4])}
    model = partial(models.MODELS[name], corpus, topics, priors)
    # Chunks of two leave a padded one in each group of three.
    return Blocked(read_structure(model, corpus), chunk=2), enumerate_model(model)


@pytest.mark.parametrize(("name", "topics"), [("cite-plsa-lda", 2), ("lda", 17)])
def test_the_chain_matches_enumeration(name, topics):
    engine, exact = case(name, topics)
    chain = engine.start(KEY)
    assert exact.surprise(visit(exact, chain, 4_000)) < LIMIT
    assert chain.stats()["lp"] == pytest.approx(exact.log_joint[exact.index(chain.assignments())], abs=1e-3)


def test_a_wrong_prior_fails_that_test():
    engine, exact = case("cite-plsa-lda", 2)
    chain = engine.start(KEY)
    chain.values["topic_words"] *= 3
    assert exact.surprise(visit(exact, chain, 2_000)) > LIMIT


def test_log_gamma_is_right_from_tiny_shapes_to_huge():
    shapes, draws = np.array([1e-4, 0.01, 0.5, 3, 1e6], np.float32), 40_000
    logs = np.asarray(jax.jit(log_gamma)(KEY, np.tile(shapes, (draws, 1))), float)
    errors = (logs.mean(axis=0) - digamma(shapes)) / np.sqrt(polygamma(1, shapes) / draws)
    assert np.abs(errors).max() < 4
    for shape, column in zip(shapes[1:], logs.T[1:], strict=True):
        assert stats.kstest(column, stats.loggamma(float(shape)).cdf).pvalue > 1e-3


def test_topics_are_drawn_in_proportion_to_their_weights():
    left, right = np.random.default_rng(0).gamma(2, size=(2, 3, 125)).astype(np.float32)
    draw = jax.jit(
        lambda *tables: draw_topics(KEY, [in_blocks(x) for x in tables], np.tile([[1], [2]], 50_000))
    )
    seen, weights = np.bincount(draw(np.log(left), np.log(right))), (left[1] * right[2]).astype(float)
    assert stats.chisquare(seen, weights / weights.sum() * seen.sum()).pvalue > 1e-3


def test_a_fit_agrees_with_the_collapsed_kernels():
    # The same shapes as in the exact test, so nothing is compiled again.
    settings = {"priors": case("cite-plsa-lda", 2)[0].structure.priors, "log_likelihood": 5}
    settings |= {"chains": 1, "warmup": 20, "draws": 500}
    ours, theirs = (
        sample("cite-plsa-lda", tiny(), 2, engine=name, **settings | own)
        for name, own in (("blocked", {"chunk": 2}), ("gibbs", {}))
    )
    for name in ("word_probes", "link_probes", "log_likelihood"):
        assert ours.draws[name].mean(axis=1) == pytest.approx(theirs.draws[name].mean(axis=1), rel=0.08)
    for name, counts in ours.snapshots[0][0].items():
        assert np.array_equal(counts.sum(axis=1), theirs.snapshots[0][0][name].sum(axis=1))
