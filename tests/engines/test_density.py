"""The summed-out density against NumPyro's own enumeration, and models outside the Gibbs shape."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import jax
import numpy as np
import pytest
from numpyro.contrib.funsor import config_enumerate, enum
from numpyro.infer.util import potential_energy
from support import odd_models as odd
from support.corpora import tiny

import citezoo
from citezoo import Corpus, models
from citezoo.inference import UnsupportedModelError
from citezoo.inference.sampling import prepare
from citezoo.inference.summed.density import Density
from citezoo.inference.tracing.reader import HANDLER_STACK, read_structure


def log_joint(model, corpus):
    """At a position that depends only on the tables' shapes."""
    density = Density(read_structure(partial(model, corpus, 2), corpus, 2))
    rng = np.random.default_rng(0)
    position = {name: rng.normal(size=shape) for name, shape in density.shapes.items()}
    return float(jax.jit(density.log_joint)(position)), position


@pytest.mark.parametrize(
    "model", [models.cite_plsa_lda, odd.with_factor, odd.with_response, odd.with_masked_words]
)
def test_the_density_is_numpyros(model):
    ours, position = log_joint(model, tiny())
    enumerated = enum(config_enumerate(partial(model, tiny(), 2)), -2)
    theirs = jax.jit(partial(potential_energy, enumerated, (), {}, enum=True))(position)
    assert ours == pytest.approx(-float(theirs), rel=1e-5)


def test_a_plain_categorical_has_the_density_of_ours():
    assert log_joint(odd.with_categorical, tiny())[0] == pytest.approx(
        log_joint(odd.regular, tiny())[0], rel=1e-5
    )


def test_a_scaled_token_counts_so_many_times():
    doubled = Corpus.from_tokens([["a", "a", "b"] * 2, ["b"] * 2, ["c"] * 2])
    assert log_joint(odd.with_scale, tiny())[0] == pytest.approx(log_joint(odd.regular, doubled)[0], rel=1e-5)


def test_a_masked_token_does_not_count():
    masked, summed_to_one = (log_joint(model, tiny())[0] for model in (odd.with_mask, odd.with_masked_words))
    assert masked == pytest.approx(summed_to_one, rel=1e-5)


@pytest.mark.parametrize("engine", ["auto", "blocked"])
@pytest.mark.parametrize(
    ("model", "site"),
    [
        (odd.with_factor, "pull"),
        (odd.with_scale, "z"),
        (odd.with_mask, "z"),
        (odd.with_masked_words, "w"),
        (odd.with_categorical, "z"),
        (odd.with_response, "y"),
    ],
)
def test_gibbs_names_the_site_and_an_engine(model, site, engine):
    with pytest.raises(UnsupportedModelError, match=f"Site '{site}'.*engine=\"nuts\""):
        citezoo.fit(model, tiny(), 2, engine=engine)


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        (odd.with_coupled_topics, {"engine": "nuts"}, "'agreement' reads all of 'z'"),
        (odd.with_free_words, {"engine": "nuts"}, "'phi' is a `param`.*engine=\"em\""),
        (odd.with_free_words, {"engine": "gibbs"}, "'phi' is a `param`"),
        (odd.with_factor, {"engine": "em"}, "'pull' is a `factor`.*EM cannot"),
        (odd.with_subsample, {"engine": "svi"}, "'tokens' subsamples"),
        ("lda", {"engine": "em", "priors": {"doc_topics": "logistic-normal"}}, "not a fixed Dirichlet"),
        (
            "lda",
            {"engine": "em", "priors": {"doc_topics": 1}, "maximum_likelihood": True},
            "ignore the priors",
        ),
        ("lda", {"engine": "em", "log_likelihood": True}, "needs posterior draws"),
        ("lda", {"engine": "em", "tolerance": float("nan")}, "`tolerance` must be"),
        ("lda", {"engine": "em", "batch_size": 5}, "own are maximum_likelihood, tolerance"),
        ("lda", {"engine": "svi", "batch_size": 0}, "`batch_size` must be"),
        ("lda", {"engine": "nuts", "target_accept_prob": 2}, "`target_accept_prob` must be"),
        ("lda", {"engine": "hmc"}, "Choose from auto, gibbs, nuts"),
        ("copycat", {"engine": "em"}, 'engine="gibbs"'),
        ("copycat", {"engine": "blocked"}, 'engine="gibbs"'),
        ("rtm", {"engine": "nuts"}, "cannot"),
    ],
)
def test_an_engine_says_what_it_cannot_do(model, settings, message):
    with pytest.raises(ValueError, match=message):
        citezoo.fit(model, tiny(), 2, **settings)


def test_no_other_thread_may_trace_while_an_engine_does():
    """NumPyro's handlers are global, and a Dask worker lays several fits out at once."""
    could_trace = []

    def try_to_trace():
        if is_free := HANDLER_STACK.acquire(blocking=False):
            HANDLER_STACK.release()
        return is_free

    def model(corpus, topics):
        with ThreadPoolExecutor(1) as other:
            could_trace.append(other.submit(try_to_trace).result())
        models.lda(corpus, topics)

    prepare(model, tiny(), 2, engine="svi")
    assert len(could_trace) > 1
    assert not any(could_trace)
