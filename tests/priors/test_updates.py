"""The updates between sweeps target the density that the model declares."""

from dataclasses import replace
from functools import cache, partial

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pytest
from numpyro.infer import MCMC
from support.exact import LIMIT

from benchmarks.calibration import AGREEMENT, CALIBRATION, disagreement, ranks, small_fit, uniformity
from citezoo import Corpus, models, priors
from citezoo.inference import CollapsedGibbs, sample, updates
from citezoo.inference.tracing import compiling
from citezoo.inference.tracing.reader import read_structure
from citezoo.models import Tables, choose, emit, token_plate

DRAWS = 600
BY_NUTS = "sticks, base measure, seeds"


@cache
def by_its_own_update(case):
    return small_fit(AGREEMENT[case], "gibbs", DRAWS)


def test_gibbs_agrees_with_nuts():
    """One case here, since NUTS is slow to compile. The benchmark has them all."""
    nuts = small_fit(AGREEMENT[BY_NUTS], "nuts", 300)
    assert not nuts.stats["diverging"].any()
    assert disagreement(by_its_own_update(BY_NUTS), nuts).max() < LIMIT


@pytest.mark.parametrize("case", [case for case in AGREEMENT if case != BY_NUTS])
def test_each_family_agrees_with_the_update_that_reads_the_model(case, monkeypatch):
    special = by_its_own_update(case)
    monkeypatch.setattr(updates, "UPDATES", {})
    assert disagreement(special, small_fit(AGREEMENT[case], "gibbs", DRAWS)).max() < LIMIT


def test_a_slightly_different_hyperprior_disagrees():
    case = "sampled concentrations"
    other = AGREEMENT[case] | {"doc_topics": replace(AGREEMENT[case]["doc_topics"], rate=7)}
    assert disagreement(by_its_own_update(case), small_fit(other, "gibbs", DRAWS)).max() > LIMIT


@pytest.mark.parametrize("case", CALIBRATION)
def test_true_values_rank_uniformly_among_the_draws(case):
    found = ranks(CALIBRATION[case], CALIBRATION[case], runs=40, draws=9, thin=12)
    assert uniformity(found, draws=9).min() > 0.001


def test_calibration_fails_under_the_wrong_prior():
    truth = CALIBRATION["symmetric concentration"]
    assert uniformity(ranks(truth, replace(truth, rate=20), runs=20, draws=9, thin=6), draws=9).min() < 0.001


def shared_base(corpus, topics, priors=None):
    """A hierarchy written by hand. Its base is also a table, which the last document's tokens read."""
    with Tables(corpus, topics, priors) as table:
        base, topic_words = table("base", None, "topic"), table("topic_words", "topic", "word")
    strength = numpyro.sample("strength", dist.LogNormal(0.5, 1))
    numpyro.deterministic("purity", (base**2).sum())
    with numpyro.plate("document", len(corpus)):
        doc_topics = numpyro.sample("doc_topics", dist.Dirichlet(strength * base[0]))
    tokens = corpus.tokens()
    is_last = tokens.document == len(corpus) - 1
    for name, part, mixtures, row in [
        ("own", tokens[~is_last], doc_topics, tokens.document[~is_last]),
        ("last", tokens[is_last], base, 0),
    ]:
        with token_plate(name, len(part)):
            emit(f"{name}_words", topic_words, choose(f"{name}_topic", mixtures, row), part.word)


TEXTS = Corpus.from_tokens([list("aaaa"), list("bbbb"), list("aaa"), list("aaaaa")])


def weighted_prior_draws(base_concentration, size=200_000):
    """The posterior means under `shared_base`, by importance sampling from its prior."""
    rng = np.random.default_rng(0)
    concentration = base_concentration(rng, size)
    base, strength = rng.beta(concentration, concentration).clip(1e-9, 1 - 1e-9), rng.lognormal(0.5, 1, size)
    mixtures = np.vstack([rng.beta(strength * base, strength * (1 - base), (3, size)), base])
    first, second = rng.beta(0.5, 0.5, (2, size))
    chance_of_a = mixtures * first + (1 - mixtures) * second
    counts = TEXTS.word_counts.toarray()
    weights = np.prod(chance_of_a ** counts[:, :1] * (1 - chance_of_a) ** counts[:, 1:], axis=0)
    return np.average([np.log(strength), base**2 + (1 - base) ** 2], axis=1, weights=weights)


@pytest.mark.parametrize(
    ("prior", "draw"),
    [
        (2.0, lambda rng, size: np.full(size, 2.0)),
        (priors.SampledDirichlet(shape=6, rate=3), lambda rng, size: rng.gamma(6, 1 / 3, size)),
    ],
)
def test_a_hierarchy_written_by_hand_matches_importance_sampling(prior, draw):
    declared = {"base": prior, "topic_words": 0.5}
    posterior = sample(shared_base, TEXTS, 2, priors=declared, chains=1, warmup=200, draws=1_200)
    found = np.array([np.log(posterior.draws["strength"][0]), posterior.draws["purity"][0]])
    batches = found.reshape(2, 20, -1).mean(axis=2)
    errors = (batches.mean(axis=1) - weighted_prior_draws(draw)) / (batches.std(axis=1) / np.sqrt(19))
    assert posterior.settings.engine == "gibbs"
    assert np.abs(errors).max() < 4


def test_a_table_that_nothing_else_reads_stays_collapsed():
    (update,) = updates.choose_updates(read_structure(lambda: shared_base(TEXTS, 2), TEXTS))
    assert update.held == {"base": True, "doc_topics": False}


def test_the_numpyro_kernel_gives_the_same_draws_with_a_hamiltonian_update():
    mcmc = MCMC(CollapsedGibbs(shared_base), num_warmup=5, num_samples=10, progress_bar=False)
    mcmc.run(jax.random.key(3), TEXTS, topics=2)
    posterior = sample(shared_base, TEXTS, 2, chains=1, warmup=5, draws=10, seed=3)
    assert np.array_equal(mcmc.get_samples()["strength"], posterior.draws["strength"][0])
    assert np.ptp(posterior.draws["strength"]) > 0


def test_a_second_fit_compiles_nothing():
    sample(shared_base, TEXTS, 2, chains=1, warmup=1, draws=1)
    before = set(map(id, compiling._executables.values()))
    sample(shared_base, TEXTS, 2, chains=1, warmup=1, draws=1, seed=1)
    assert set(map(id, compiling._executables.values())) == before


def test_programs_that_differ_in_one_constant_are_compiled_apart():
    weights, ones = np.zeros((2, 50_000), np.float32), np.ones(50_000, np.float32)
    weights[1, 25_000] = 1
    assert [compiling.compiled_once(partial(jnp.dot, row), ones)(ones) for row in weights] == [0, 1]


def test_a_prior_that_reads_the_topics_is_refused():
    def circular(corpus, topics):
        models.lda(corpus, topics)
        with numpyro.handlers.scope(prefix="second"), Tables(corpus, topics) as table:
            topic = choose("topic", table("mixture", None, "topic"), 0)
        numpyro.sample("after", dist.Normal(topic, 1))

    with pytest.raises(ValueError, match="second/topic"):
        sample(circular, TEXTS, 2)
