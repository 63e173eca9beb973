"""The kernel's long-run distribution against exhaustive enumeration."""

from functools import cache, partial

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
import pytest
from support.corpora import tiny
from support.exact import LIMIT, enumerate_model, visit

from citezoo import Corpus, models
from citezoo.inference.gibbs import plan
from citezoo.inference.gibbs.engine import Gibbs
from citezoo.inference.gibbs.tables import CountTables
from citezoo.inference.tracing.reader import read_structure
from citezoo.models import RowCategorical

CORE = ("lda", "link-lda", "link-plsa-lda", "cite-lda", "cite-plsa-lda")
KEY = np.array([1, 2], np.uint32)
SWEEPS = 8_000


def uneven_priors(name, corpus, topics):
    priors = {
        "doc_topics": np.linspace(0.3, 1.1, topics),
        "topic_words": np.linspace(0.2, 0.7, len(corpus.vocabulary)),
    }
    if name != "lda":
        priors["topic_links"] = np.linspace(0.6, 0.25, len(corpus))
    if "plsa" in name:
        priors["pool_topics"] = np.linspace(0.9, 0.4, topics)
    return priors


@cache
def case(name, topics):
    corpus = tiny()
    if name == "lda":
        corpus = Corpus.from_tokens([["a", "a", "b"], ["b", "c"], ["c", "a"]])
    if topics > 3:
        # Three tokens, or four where a link is a token and the cited text stands in the pool.
        texts = [["a", "a"], ["b"]] if topics < 17 or "link" not in name else [["a"], ["b"]]
        corpus = Corpus.from_tokens(texts, mentions=[(0, 1, 0)], radius=1)
    model = partial(models.MODELS[name], corpus, topics, uneven_priors(name, corpus, topics))
    return read_structure(model, corpus), enumerate_model(model)


def surprise(structure, exact, sweeps=SWEEPS, **options):
    return exact.surprise(visit(exact, Gibbs(structure, **options).start(KEY), sweeps))


@pytest.mark.parametrize("topics", [2, 3, 9, 17])
@pytest.mark.parametrize("name", CORE)
def test_the_chain_matches_enumeration(name, topics):
    assert surprise(*case(name, topics)) < LIMIT


@pytest.mark.parametrize("name", CORE)
def test_a_chain_on_two_threads_matches_enumeration(name):
    assert surprise(*case(name, 2), sweeps=6_000, threads=2) < LIMIT


def test_a_chain_on_three_threads_matches_enumeration():
    assert surprise(*case("cite-plsa-lda", 2), sweeps=4_000, threads=3) < LIMIT


def test_topics_beyond_one_vector_match_enumeration():
    assert surprise(*case("cite-lda", 40)) < LIMIT


def test_katarias_schedule_matches_enumeration():
    assert surprise(*case("cite-plsa-lda", 2), citing_sweeps=3) < LIMIT


@pytest.mark.parametrize("name", ["lda", "cite-plsa-lda"])
def test_one_proposal_for_a_whole_sweep_is_still_exact(name, monkeypatch):
    monkeypatch.setattr(plan, "MIN_WINDOWS", 1e-3)
    assert surprise(*case(name, 3)) < LIMIT


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", CORE)
def test_lp_is_the_log_joint_with_its_constants(name, threads):
    structure, exact = case(name, 3)
    chain = Gibbs(structure, threads).start(KEY)
    for sweep in range(20):
        chain.step(sweep)
        assert chain.stats()["lp"] == pytest.approx(
            exact.log_joint[exact.index(chain.assignments())], abs=1e-3
        )


def test_a_wrong_update_fails(monkeypatch):
    """The misprint in Kataria's Table 1, which has Vβ in a numerator."""
    right = CountTables.set

    def misprinted(tables, values):
        right(tables, values)
        tables.weights.priors[tables._priors["topic_words"]] *= 3
        rows = tables.plan.rows["topic_words"]
        tables.weights.values[rows, : tables.size] += 2 * values["topic_words"]

    monkeypatch.setattr(CountTables, "set", misprinted)
    assert surprise(*case("cite-lda", 2)) > LIMIT


def with_authors(corpus, topics):
    """Link-LDA with a table of authors, written with `jnp` and plain NumPyro."""

    def table(name, rows, concentration):
        with numpyro.plate(f"{name}_rows", rows):
            return numpyro.sample(name, dist.Dirichlet(concentration))

    theta = table("theta", len(corpus), jnp.arange(1.0, topics + 1) / 2)
    tokens, (citing, cited) = corpus.tokens(), corpus.links.T
    for name, columns, document, item in [
        ("word", len(corpus.vocabulary), tokens.document, tokens.word),
        ("link", len(corpus), citing, cited),
        ("author", 2, jnp.arange(2), jnp.array([1, 1]) - jnp.arange(2)),
    ]:
        emission = table(f"{name}_table", topics, 0.4 * jnp.ones(columns))
        with numpyro.plate(f"{name}s", len(item)):
            topic = numpyro.sample(f"{name}_topic", RowCategorical(theta, jnp.asarray(document)))
            numpyro.sample(name, RowCategorical(emission, topic), obs=jnp.asarray(item))


def test_a_users_own_model_matches_enumeration():
    model = partial(with_authors, tiny(), 2)
    assert surprise(read_structure(model, tiny()), enumerate_model(model)) < LIMIT
