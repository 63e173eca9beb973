import os
import signal

import numpy as np
import numpyro.distributions as dist
import pytest
from click.testing import CliRunner
from scipy import stats
from support.corpora import planted, tiny
from support.exact import LIMIT, enumerate_model
from support.runs import assert_same, long_fit

import citezoo
from benchmarks.calibration import AGREEMENT, disagreement, small_fit
from citezoo.commands import main
from citezoo.corpus import archive
from citezoo.inference import UnsupportedModelError
from citezoo.inference.cluster import shard
from citezoo.inference.cluster.engine import ShardedChain
from citezoo.inference.cluster.tables import _draw_columns
from citezoo.inference.sampling import prepare
from citezoo.models import cite_plsa_lda, lda

PRIORS = {"doc_topics": [0.6, 1.4], "topic_words": 0.7, "topic_links": [0.5, 0.9, 1.2], "pool_topics": 1.0}
SHORT = {"engine": "sharded", "chains": 1, "warmup": 4, "draws": 6, "shards": 3}


def test_chains_on_workers_give_the_local_result(client):
    assert_same(long_fit(client=client), long_fit())
    assert_same(long_fit(draws=40).extend(50, client=client), long_fit())


class InlineClient:
    """Runs each task at once, which is ten times as quick as a round trip to a worker."""

    def submit(self, task, *arguments, **_):
        return task(*arguments)

    def map(self, task, *arguments, **_):
        return list(map(task, *arguments))

    def gather(self, results):
        return results

    def wait_for_workers(self, _):
        pass

    def nthreads(self):
        return {"inline": 1}


def visit_shards(client, exact, sweeps):
    runner = prepare(cite_plsa_lda, tiny(), 2, priors=PRIORS, engine="sharded", client=client, shards=2)
    chain, layouts = runner.engine.start(runner.keys[0]), client.gather(runner.engine.structure.shards)
    assert len(layouts) == 2
    for sweep in range(sweeps):
        chain.step(sweep)
        topics = {site: [] for site in exact.sites}
        for layout, path in zip(layouts, chain._topic_files(chain.steps), strict=True):
            assignments = shard.assignments(layout, path)
            for site, span in layout.plan.spans.items():
                topics[site].extend(assignments[span])
        visited = exact.index({site: np.array(values) for site, values in topics.items()})
        assert chain.stats()["lp"] == pytest.approx(exact.log_joint[visited], abs=1e-3)
        yield visited


def test_the_sharded_chain_on_worker_processes_matches_enumeration(client):
    exact = enumerate_model(cite_plsa_lda, tiny(), 2, PRIORS)
    visited = list(visit_shards(client, exact, 2_000))
    assert exact.surprise(np.array(visited)) < LIMIT
    assert list(visit_shards(InlineClient(), exact, 40)) == visited[:40]


@pytest.mark.parametrize("shape", [0.01, 0.3, 0.99, 2.5])
def test_the_clients_tables_are_dirichlet(shape):
    draws = _draw_columns(np.random.default_rng(0), np.repeat(np.float32([[shape], [1.5]]), 200_000, axis=1))[
        0
    ]
    edges = np.array([1e-18, 1e-9, 1e-3, 0.1, 0.3, 0.6, 0.9])
    below = (draws[:, None] < edges).sum(axis=0)
    for count, chance in zip(below, stats.beta(shape, 1.5).cdf(edges), strict=True):
        assert stats.binomtest(count, len(draws), chance).pvalue > 1e-4


@pytest.mark.parametrize("case", ["sampled concentrations", "logistic normals, regression"])
def test_sampled_priors_agree_with_the_collapsed_kernel(case, monkeypatch):
    local = small_fit(AGREEMENT[case], "gibbs", 600)
    monkeypatch.setattr("citezoo.inference.runs.schema.choose_probes", lambda _: local.schema.probes)
    sharded = small_fit(AGREEMENT[case], "sharded", 600, client=InlineClient(), shards=2)
    assert disagreement(sharded, local).max() < LIMIT


def test_a_sharded_fit_with_sampled_priors_goes_on_where_it_stopped(client):
    settings = SHORT | {"client": client, "priors": {"doc_topics": "logistic-normal"}}
    assert_same(long_fit(**settings | {"draws": 2}).extend(4, client=client), long_fit(**settings))


def test_a_sharded_fit_finds_planted_topics_and_reports_like_any_other(client):
    fit = long_fit(client=client, **SHORT | {"warmup": 60})
    assert fit.top_words(5)["word"].str[1].groupby("topic").nunique().tolist() == [1] * 4
    local = long_fit(draws=1)
    assert fit.run.schema.tokens == local.run.schema.tokens
    for name, counts in local.posterior.snapshots[0][0].items():
        np.testing.assert_array_equal(fit.posterior.snapshots[0][0][name].sum(axis=1), counts.sum(axis=1))
    np.testing.assert_equal(fit.run.schema.footprints, local.run.schema.footprints)


def test_a_mapped_corpus_resumes_from_the_command_line(client, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "SMALLEST_MAPPED", 1_000)
    monkeypatch.chdir(tmp_path)
    planted(length=50).save("big.corpus")
    assert isinstance(citezoo.load("big.corpus", memory_map=True).words.base, np.memmap)
    where = f"--scheduler {client.scheduler.address} --scratch . --no-report"
    settings = "--topics 4 --seed 5 --engine sharded --shards 3 --chains 1 --warmup 4 --draws 2"
    for line in (
        f"fit big.corpus --memory-map --out run {settings} {where}",
        f"extend run --draws 4 {where}",
    ):
        result = CliRunner().invoke(main, line, catch_exceptions=False)
        assert result.exit_code == 0, result.output
    assert_same(citezoo.Fit.load("run"), long_fit(client=client, **SHORT))


def test_a_mapped_corpus_serves_the_local_kernel_too(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "SMALLEST_MAPPED", 1_000)
    planted().save(tmp_path / "saved")
    mapped = citezoo.load(tmp_path / "saved", memory_map=True)
    assert_same(*(citezoo.fit("lda", corpus, 3, warmup=2, draws=2) for corpus in (mapped, planted())))


def test_what_cannot_be_sharded_is_refused(client):
    def with_others_words(corpus, topics):
        lda(corpus.subset(np.arange(len(corpus))[::-1]), topics)

    by_frequency = citezoo.priors.Dirichlet(0.1, base="frequency")
    by_numpyro = dist.TransformedDistribution(
        dist.Normal(np.zeros(1), 2).to_event(1), dist.transforms.StickBreakingTransform()
    )
    for model, priors, reason in [
        ("rtm", None, "not independent"),
        ("lda", {"doc_topics": by_numpyro}, "Hamiltonian"),
        ("lda", {"topic_words": by_frequency}, "depends on the texts"),
        (with_others_words, None, "words of another"),
    ]:
        with pytest.raises(UnsupportedModelError, match=reason):
            citezoo.fit(model, planted(), 2, priors=priors, client=client, **SHORT)
    with pytest.raises(ValueError, match="client="):
        long_fit(**SHORT)


def test_the_sharded_chain_survives_a_killed_worker(client, monkeypatch):
    unbroken, step = long_fit(client=client, **SHORT), ShardedChain.step
    victim = min(client.run(os.getpid).values())

    def fatal_step(chain, sweep):
        if sweep == 5:
            os.kill(victim, signal.SIGKILL)
        step(chain, sweep)

    monkeypatch.setattr(ShardedChain, "step", fatal_step)
    assert_same(long_fit(client=client, **SHORT), unbroken)
    client.wait_for_workers(2)
    assert victim not in client.run(os.getpid).values()
