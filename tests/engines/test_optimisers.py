"""EM and SVI."""

from functools import partial

import jax
import numpy as np
import numpyro.distributions as dist
import pytest
from scipy.special import logsumexp
from support import odd_models as odd
from support.corpora import planted, tiny
from support.exact import enumerate_model

import citezoo
from citezoo import Corpus, models, priors
from citezoo.inference import sample
from citezoo.inference.summed.density import Density
from citezoo.inference.summed.em import EM
from citezoo.inference.tracing.reader import read_structure

KEY = np.array([1, 2], np.uint32)
PLANTED = planted(topics=3, documents=60, length=30, words_per_topic=6)


def purity(posterior):
    """The least mass that a planted topic's words have in its best match."""
    owner = np.array([int(word[1]) for word in posterior.corpus.vocabulary])
    mass = (owner == np.arange(3)[:, None]) @ posterior.tables["topic_words"][posterior.best]
    return mass.max(axis=1).min()


def test_em_climbs_to_a_mode_of_the_models_density():
    uneven = {"doc_topics": [0.3, 0.9], "topic_words": [0.2, 0.5, 0.1], "topic_links": 0.4}
    structure = read_structure(partial(models.cite_plsa_lda, tiny(), 2, uneven), tiny())
    chain = EM(structure, tolerance=0).start(KEY)
    trace = [chain.improve() for _ in range(500)]
    assert np.diff(trace).min() > -1e-9

    with jax.enable_x64(True):
        rows = {name: x if structure.tables[name].is_mixture else x.T for name, x in chain.tables.items()}
        unconstrain = jax.jit(lambda x: dist.biject_to(dist.constraints.simplex).inv(x))
        position = {name: unconstrain(x) for name, x in rows.items()}
        value, slopes = jax.jit(jax.value_and_grad(Density(structure).log_joint))(position)
    assert float(value) == pytest.approx(trace[-1])
    assert max(np.abs(slope).max() for slope in slopes.values()) < 1e-4


def test_maximum_likelihood_of_one_topic_is_the_frequencies():
    fit = citezoo.fit("lda", tiny(), 1, engine="em", maximum_likelihood=True)
    assert fit.table("topic_words").to_numpy().ravel() == pytest.approx([0.4, 0.4, 0.2])
    assert fit.priors == {}


def test_a_table_with_no_prior_goes_to_em():
    fit = citezoo.fit(odd.with_free_words, tiny(), 1)
    assert fit.engine == "em"
    assert fit.table("topic_words").to_numpy().ravel() == pytest.approx([0.4, 0.4, 0.2])


@pytest.mark.parametrize("settings", [{"engine": "em"}, {"engine": "svi", "batch_size": 16}])
def test_an_optimiser_finds_the_topics_stops_and_resumes(settings, tmp_path):
    fit = partial(citezoo.fit, "cite-plsa-lda", PLANTED, 3, chains=2, **settings)
    whole = fit()
    assert purity(whole.posterior) > 0.85
    assert whole.posterior.stats["converged"].all()
    assert whole.posterior.stats["lp"].shape == (2, 1)
    assert whole.run.sweeps < 500
    assert "draws" not in repr(whole).splitlines()[0]

    assert not fit(warmup=2, out=tmp_path).posterior.stats["converged"].any()
    resumed = citezoo.Fit.load(tmp_path).extend(500)
    assert np.array_equal(resumed.posterior.tables["topic_words"], whole.posterior.tables["topic_words"])


def test_the_bound_of_one_topic_is_the_evidence():
    evidence = enumerate_model(models.lda, tiny(), 1, {"topic_words": 0.5, "doc_topics": 1}).log_joint[0]
    posterior = sample("lda", tiny(), 1, engine="svi", chains=1, priors={"topic_words": 0.5})
    assert posterior.stats["lp"].item() == pytest.approx(evidence, abs=1e-3)


def test_the_bound_lies_just_under_the_evidence():
    strong = {"topic_words": 5, "doc_topics": 5}
    evidence = logsumexp(enumerate_model(models.lda, tiny(), 2, strong).log_joint)
    assert (
        evidence - 1 < sample("lda", tiny(), 2, engine="svi", chains=1, priors=strong).stats["lp"] < evidence
    )


def test_minibatches_are_scaled_to_the_corpus():
    """With one topic the posterior is known, and a strong prior shows how much the tokens weigh."""
    corpus = Corpus.from_tokens([["a"] * 3 + ["b"] * (row % 2) for row in range(40)])
    posterior = sample("lda", corpus, 1, engine="svi", chains=1, batch_size=5, priors={"topic_words": 100})
    assert posterior.table("topic_words").ravel() == pytest.approx(np.array([220, 120]) / 340, abs=0.01)


@pytest.mark.parametrize(
    "declared",
    [
        {"doc_topics": priors.LogisticNormal(), "topic_words": priors.Seeded({0: ["t0_0", "t0_1"]})},
        {"doc_topics": priors.StickBreaking()},
        {"doc_topics": priors.DirichletRegression(["year"]), "topic_words": priors.SampledDirichlet()},
    ],
)
def test_svi_runs_every_family_of_prior(declared):
    posterior = sample("lda", PLANTED, 3, engine="svi", chains=2, batch_size=30, priors=declared, warmup=100)
    assert purity(posterior) > 0.85
    assert any(name.startswith("doc_topics_") for name in posterior.draws)


def test_svi_honours_a_factor():
    posterior = sample(odd.with_factor, tiny(), 2, engine="svi", chains=1, warmup=300)
    assert posterior.table("topic_words")[0].min() > 0.8
