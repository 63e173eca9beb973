import jax.numpy as jnp
import numpy as np
import numpyro
import pytest
from support import odd_models as odd
from support.corpora import tiny

import citezoo

SETTINGS = {"chains": 2, "warmup": 150, "draws": 600, "log_likelihood": 5}
PRIORS = {"doc_topics": [0.7, 1.5], "topic_words": 0.8, "topic_links": 1.2}


def fit(**settings):
    return citezoo.fit("cite-lda", tiny(), 2, priors=PRIORS, **SETTINGS | settings)


@pytest.fixture(scope="module")
def nuts():
    return fit(engine="nuts")


def test_nuts_agrees_with_gibbs(nuts):
    ours, theirs = nuts.posterior.draws, fit().posterior.draws
    # Gibbs holds each table's mean given the topics, so the two agree in expectation.
    for name in ("word_probes", "link_probes", "topic_shares"):
        assert ours[name].mean(axis=(0, 1)) == pytest.approx(theirs[name].mean(axis=(0, 1)), abs=0.025)
    left_out = [1 / np.exp(-draws["log_likelihood"]).mean(axis=(0, 1)) for draws in (ours, theirs)]
    assert left_out[0] == pytest.approx(left_out[1], rel=0.15)


def test_divergences_reach_arviz(nuts):
    diverging = nuts.idata.sample_stats["diverging"]
    assert diverging.dtype == bool
    assert diverging.shape == (2, 600)
    assert diverging.mean() < 0.01


def test_saving_and_extending_equals_running_straight_through(nuts, tmp_path):
    fit(engine="nuts", draws=50, threads=1).save(tmp_path)
    extended = citezoo.Fit.load(tmp_path).extend(50)
    assert np.array_equal(extended.posterior.stats["lp"], nuts.posterior.stats["lp"][:, :100])


def test_more_warm_up_adapts_again(nuts):
    steps = nuts.extend(10, warmup=150).posterior.stats["step_size"]
    assert np.all(steps == steps[:, :1])
    assert np.all(steps[:, 0] != nuts.posterior.stats["step_size"][:, -1])


def test_nuts_runs_a_plain_categorical_with_a_factor():
    def model(corpus, topics):
        with numpyro.handlers.trace() as sites:
            odd.with_categorical(corpus, topics)
        numpyro.factor("pull", 20 * jnp.log(sites["phi"]["value"][:, 0]).sum())

    result = citezoo.fit(model, tiny(), 2, engine="nuts", chains=1, warmup=100, draws=100)
    assert result.engine == "nuts"
    assert result.table("topic_words").loc["a"].min() > 0.8
    assert result.mixtures().shape == (3, 2)
