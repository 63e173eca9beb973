"""The five core models under NumPyro's own tools, with nothing of ours in between."""

import jax
import numpy as np
import numpyro
import pytest
from numpyro import handlers
from numpyro.infer import MCMC, NUTS, SVI, Predictive, TraceEnum_ELBO
from numpyro.infer.autoguide import AutoNormal
from numpyro.infer.util import initialize_model
from support.corpora import planted, tiny

from citezoo import models

CORE = [models.lda, models.link_lda, models.link_plsa_lda, models.cite_lda, models.cite_plsa_lda]
KEY = jax.random.key(0)
PRIORS = {"doc_topics": 1.0, "topic_words": 1.0}


@pytest.mark.parametrize("model", CORE)
def test_predictive_simulates_new_tokens_from_given_tables(model):
    corpus = planted(topics=2, documents=8, length=30, words_per_topic=3)
    # Topic k writes only word k.
    given = {"topic_words": np.eye(2, len(corpus.vocabulary))[None]}
    simulate = Predictive(handlers.uncondition(model), given)
    drawn = jax.jit(lambda key: simulate(key, corpus, 2, PRIORS))(KEY)
    assert np.array_equal(drawn["words"], drawn["word_topic"])
    assert set(np.unique(drawn["words"])) == {0, 1}


@pytest.mark.parametrize("model", CORE)
def test_render_model_draws_the_story(model):
    graph = numpyro.render_model(model, (tiny(), 2), render_distributions=True).source
    for edge in ("doc_topics -> word_topic", "word_topic -> words", "topic_words -> words"):
        assert edge in graph


@pytest.mark.parametrize("model", CORE)
def test_nuts_finds_the_tables_and_sums_out_the_topics(model):
    start = jax.eval_shape(lambda key: initialize_model(key, model, model_args=(tiny(), 2, PRIORS))[0], KEY)
    assert set(start.z_grad) <= {"doc_topics", "pool_topics", "topic_words", "topic_links"}
    assert start.potential_energy.shape == ()


def test_stock_nuts_runs():
    mcmc = MCMC(NUTS(models.cite_plsa_lda), num_warmup=50, num_samples=200, progress_bar=False)
    priors = PRIORS | {"topic_links": 1.0, "pool_topics": 1.0}
    words = jax.jit(lambda key: mcmc.run(key, tiny(), 2, priors) or mcmc.get_samples()["topic_words"])(KEY)
    # The model sees "b" three times and "c" once.
    assert words[..., 1].mean() > words[..., 2].mean()


def test_stock_svi_runs():
    tables = handlers.block(
        handlers.seed(models.link_plsa_lda, 0), lambda site: "enumerate" in site.get("infer", {})
    )
    svi = SVI(models.link_plsa_lda, AutoNormal(tables), numpyro.optim.Adam(0.1), TraceEnum_ELBO())
    losses = jax.jit(lambda key: svi.run(key, 200, tiny(), 2, PRIORS, progress_bar=False).losses)(KEY)
    assert losses[-50:].mean() < losses[:5].mean()
