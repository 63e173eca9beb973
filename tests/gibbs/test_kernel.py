"""The kernel under NumPyro's own `MCMC`."""

from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import numpyro
import numpyro.distributions as dist
import pytest
from arviz_base import from_numpyro
from numpyro import handlers
from numpyro.infer import MCMC
from support.corpora import planted

import citezoo
from citezoo.inference import CollapsedGibbs, UnsupportedModelError
from citezoo.models import cite_lda, lda

CORPUS = planted(documents=24, length=12)


def run(model=cite_lda, seed=0, warmup=5, draws=12, **options):
    options = {"progress_bar": False, "chain_method": "sequential"} | options
    mcmc = MCMC(CollapsedGibbs(model), num_warmup=warmup, num_samples=draws, **options)
    mcmc.run(jax.random.key(seed), CORPUS, topics=3)
    return mcmc


def lp(mcmc):
    return np.asarray(mcmc.get_extra_fields(group_by_chain=True)["lp"])


@pytest.mark.parametrize(
    "options",
    [
        {"num_chains": 1, "progress_bar": True},
        {"num_chains": 3},
        {"num_chains": 2, "chain_method": "vectorized"},
    ],
)
def test_fit_gives_the_same_draws(options):
    fit = citezoo.fit(cite_lda, CORPUS, 3, chains=options["num_chains"], warmup=5, draws=12, seed=7)
    np.testing.assert_allclose(lp(run(seed=7, **options)), fit.posterior.stats["lp"], rtol=1e-6)


def test_thinning_keeps_every_third_sweep():
    np.testing.assert_array_equal(lp(run(thinning=3)), lp(run())[:, 2::3])
    fit = citezoo.fit(cite_lda, CORPUS, 3, chains=1, warmup=5, draws=4, thin=3)
    np.testing.assert_allclose(fit.posterior.stats["lp"], lp(run(thinning=3)), rtol=1e-6)


def test_resuming_equals_running_straight_through():
    mcmc = run(draws=6)
    first = lp(mcmc)
    mcmc.post_warmup_state = mcmc.last_state
    mcmc.run(mcmc.post_warmup_state.rng_key, CORPUS, topics=3)
    np.testing.assert_array_equal(np.hstack([first, lp(mcmc)]), lp(run()))


def test_one_mcmc_runs_on_a_second_corpus():
    mcmc, other = run(), planted(documents=24, length=12, seed=1)
    mcmc.run(jax.random.key(0), other, topics=3)
    fit = citezoo.fit(cite_lda, other, 3, chains=1, warmup=5, draws=12)
    np.testing.assert_allclose(lp(mcmc), fit.posterior.stats["lp"], rtol=1e-6)


def test_arviz_accepts_the_result():
    idata = from_numpyro(run(num_chains=2))
    assert idata.posterior["topic_shares"].shape == (2, 12, 3)
    assert np.isfinite(idata.sample_stats["lp"]).all()


def with_factor(corpus, topics):
    lda(corpus, topics)
    numpyro.factor("penalty", -1.0)


def with_normal(corpus, topics):
    lda(corpus, topics)
    numpyro.sample("height", dist.Normal(), obs=1.0)


@pytest.mark.parametrize(
    ("model", "site"),
    [
        (with_factor, "penalty"),
        (with_normal, "height"),
        (handlers.scale(lda, 0.5), "doc_topics"),
        (handlers.mask(lda, False), "doc_topics"),
    ],
)
def test_another_shape_gets_an_error_that_names_the_site_and_an_engine(model, site):
    with pytest.raises(UnsupportedModelError, match=f"'{site}'.*nuts"):
        run(model)


def test_fits_may_start_from_several_threads():
    def trace(topics):
        return citezoo.fit("cite-lda", CORPUS, topics, chains=1, warmup=0, draws=2).posterior.stats["lp"]

    with ThreadPoolExecutor(6) as pool:
        np.testing.assert_array_equal(list(pool.map(trace, range(2, 20))), list(map(trace, range(2, 20))))
