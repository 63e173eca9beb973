"""Every model's default engine against its own NumPyro density, on a corpus small enough to enumerate."""

from functools import cache, partial
from types import MappingProxyType

import jax
import numpy as np
import numpyro.distributions as dist
import pytest
from numpyro import handlers
from scipy.sparse import csr_array
from scipy.special import logsumexp
from support.exact import BATCHES, LIMIT, enumerate_model
from support.weighing import Weighed

from citezoo import Corpus, priors
from citezoo.inference.dirichlet import log_dirichlet
from citezoo.inference.sampling import prepare
from citezoo.inference.summed.density import Density
from citezoo.inference.tracing.reader import read_structure
from citezoo.inference.updates.update import EVERY_SWEEP
from citezoo.models import MODELS
from citezoo.models.catalogue import CATALOGUE

KEY = np.array([1, 2], np.uint32)
SWEEPS = 2_400
TINY = Corpus.from_tokens(
    [["a", "a", "b"], ["b"], ["c"]],
    mentions=[(0, 1, 2), (0, 2, 2)],
    authors=[["x", "y"], ["y"], ["x"]],
    radius=1,
)
# Unlike topics tell the labels apart, and the links count enough to be felt.
WORDS, MIXTURE = np.array([[2.0, 0.5, 0.7], [0.6, 1.5, 0.8], [0.5, 0.5, 2.0]]), np.array([0.6, 1.3, 0.9])
OPTIONS = {
    "rtm": {"link_weight": 4},
    "citation-influence": {"innovation": 1.0},
    "topic-link-lda": {"communities": 2},
}
CORE = list(MODELS)[:5]


def by_default(engine):
    return [name for name, entry in CATALOGUE.items() if entry.engines[0] == engine]


def set_up(name, declared=None, threads=1):
    """The engine, and the model with the same arguments."""
    topics, options = 3 if name == "topic-block" else 2, OPTIONS.get(name, {})
    tables = prepare(name, TINY, topics, **options).run.settings.priors
    uneven = {table: MIXTURE[:topics] if table.endswith("topics") else 0.8 for table in tables}
    uneven |= {"topic_words": priors.Dirichlet(WORDS[:topics])} | (declared or {})
    engine = prepare(name, TINY, topics, priors=uneven, chains=1, threads=threads, **options).engine
    return engine, partial(MODELS[name], TINY, topics, uneven, **options)


@cache
def weighed_for(name):
    return Weighed(set_up(name)[1])


class Holding:
    """An update that holds a Dirichlet table as a value, as the priors that are not conjugate do."""

    sweeps, dims = EVERY_SWEEP, MappingProxyType({})

    def __init__(self, name, structure):
        self.name, self.table, self.held = name, structure.tables[name], {name: True}
        self.shape = self.table.items, structure.topics

    def start(self, rng):
        return self.step(rng, {}, lambda _: csr_array(self.shape))

    def step(self, rng, parameters, counts):
        concentration = counts(self.name).toarray() + self.table.concentration
        return {self.name: np.exp(log_dirichlet(rng, concentration, int(self.table.is_mixture)))}

    def values(self, parameters):
        return {self.name: parameters[self.name]}

    def report(self, parameters):
        return {}


def run(chain, exact, sweeps=SWEEPS):
    """The state after each sweep, and the sampled parameters."""
    assignments, parameters = [], []
    for sweep in range(sweeps):
        chain.step(sweep)
        assignments.append(chain.assignments())
        parameters.append(chain.parameters())
    states, drawn = (jax.tree.map(lambda *x: np.array(x), *each) for each in (assignments, parameters))
    return exact.index(states), drawn


@pytest.mark.parametrize("name", by_default("gibbs"))
def test_the_sampler_matches_enumeration(name):
    engine, model = set_up(name)
    weighed = None if name in CORE else weighed_for(name)
    exact, chain = weighed.exact if weighed else enumerate_model(model), engine.start(KEY)
    visited, drawn = run(chain, exact)
    assert exact.surprise(visited) < LIMIT
    for site, draws in drawn.items():
        mean, error = weighed.mean(site)
        batches = draws.reshape(BATCHES, -1, *mean.shape).mean(axis=1)
        assert np.all(
            abs(batches.mean(axis=0) - mean) < LIMIT * np.sqrt(error**2 + batches.var(axis=0) / BATCHES)
        )

    if name != "topic-link-lda":  # whose log joint holds the mixtures, and has a test of its own
        expected = (
            weighed.log_joint(visited[-1], chain.parameters()) if drawn else exact.log_joint[visited[-1]]
        )
        assert chain.stats()["lp"] == pytest.approx(expected, abs=0.15)


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("author-topic", "author_topics"),
        ("copycat", "topic_words"),
        ("rtm", "doc_topics"),
        ("topic-block", "topic_words"),
    ],
)
def test_a_table_that_is_held_keeps_the_sampler_exact(name, table, monkeypatch):
    exact = weighed_for(name).exact
    for module in ("gibbs.engine", "parts.sources"):
        monkeypatch.setattr(
            f"citezoo.inference.{module}.choose_updates", lambda structure: [Holding(table, structure)]
        )
    # RTM's posterior has two modes here, and a chain seldom crosses between them.
    sweeps = 5 * SWEEPS if name == "rtm" else SWEEPS // 2
    assert exact.surprise(run(set_up(name)[0].start(KEY), exact, sweeps)[0]) < LIMIT


def test_two_threads_keep_rtm_exact():
    engine, exact = set_up("rtm", threads=2)[0], weighed_for("rtm").exact
    assert engine.threads == 2
    assert exact.surprise(run(engine.start(KEY), exact, 2 * SWEEPS)[0]) < LIMIT


def log_joint_at(structure, values):
    """NumPyro's density of the unconstrained sites, with the topics summed out."""
    density = Density(structure)
    supports = {1: dist.constraints.positive, 2: dist.constraints.simplex}

    def at(values):
        return density.log_joint(
            {site: dist.biject_to(supports[x.ndim]).inv(x) for site, x in values.items()}
        )

    with jax.enable_x64(True):
        return float(jax.jit(at)(values))


@pytest.mark.parametrize("name", by_default("em"))
def test_em_climbs_the_numpyro_density(name):
    engine, model = set_up(name)
    chain, climb = engine.start(KEY), []
    for sweep in range(40):
        chain.step(sweep)
        climb.append(chain.stats()["lp"])
    assert np.all(np.diff(climb) > -1e-9)
    assert climb[-1] > climb[0]

    tables = {
        n: chain.table(n) if t.is_mixture else chain.table(n).T for n, t in engine.structure.tables.items()
    }
    whole = read_structure(model, TINY)
    assert climb[-1] == pytest.approx(log_joint_at(whole, tables | getattr(chain, "rates", {})), abs=1e-4)


@pytest.mark.parametrize("name", ["citation-influence"])
def test_numpyro_sums_out_sources_and_topics(name):
    """NUTS and SVI see the density that the sampler was checked against."""
    weighed = weighed_for(name)
    values = {site: draws[0] for site, draws in weighed.draws.items()}
    jacobians = sum(np.log(x).sum() for x in values.values())
    expected = logsumexp(weighed.logs[0]) + weighed.log_prior(values) + jacobians
    assert log_joint_at(read_structure(weighed.model, TINY), values) == pytest.approx(expected, abs=1e-3)


def test_the_log_joint_of_topic_link_lda():
    engine, model = set_up("topic-link-lda", {"author_communities": 0.9})
    chain = engine.start(KEY)
    for sweep in range(5):
        chain.step(sweep)
    logs = {site: chain.latents[site] for site in ("doc_topics", "author_communities")}
    given = {site: np.exp(x) for site, x in logs.items()} | chain.parameters()
    exact = enumerate_model(handlers.condition(model, given))
    expected = exact.log_joint[exact.index(chain.assignments())] + sum(x.sum() for x in logs.values())
    assert chain.stats()["lp"] == pytest.approx(expected, abs=1e-2)
