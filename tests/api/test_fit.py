import subprocess
import sys

import numpy as np
import pytest
from jax import monitoring
from numba.core import event
from support.corpora import planted
from support.runs import assert_same, long_fit

import citezoo
from citezoo import Corpus

CORE = ("lda", "link-lda", "link-plsa-lda", "cite-lda", "cite-plsa-lda")
QUICK = {"chains": 2, "warmup": 5, "draws": 5}
GAPPY = Corpus.from_tokens([[], ["a", "b", "a"], [], ["c", "b"], []], links=[(0, 1), (1, 2), (3, 4), (4, 1)])


@pytest.mark.parametrize("model", CORE)
def test_planted_topics_are_recovered(model):
    corpus = planted()
    fit = citezoo.fit(model, corpus, 4, chains=2, warmup=200, draws=30)
    themes = fit.top_words(12)["word"].str[1].groupby("topic").agg(set)
    assert sorted(map(sorted, themes)) == [["0"], ["1"], ["2"], ["3"]]
    theme = themes.map(min)
    assert theme[fit.mixtures().idxmax(axis=1)].tolist() == list(corpus.labels)
    assert theme[fit.infer("t2_0 t2_1 t2_5 unheard").idxmax(axis=1)].tolist() == ["2"]
    for (topic, _), id in fit.top_cited(3)["id"].items():
        assert corpus.labels[corpus.row(id)] == theme[topic]


def test_a_seed_gives_the_same_result_in_a_new_process():
    script = (
        "import citezoo; corpus = citezoo.Corpus.from_tokens([list('abcab'), list('cdd')], [(0, 1)]);"
        "result = citezoo.fit('link-lda', corpus, 3, warmup=9, draws=20, seed=3).posterior.fingerprint"
    )
    here = {}
    exec(script, here)
    there = subprocess.check_output([sys.executable, "-c", f"{script}; print(result)"], text=True)
    assert there.strip() == here["result"]


def test_chains_and_seeds_differ():
    traces = np.vstack([long_fit(seed=seed, draws=5).posterior.stats["lp"] for seed in (0, 1)])
    assert len(np.unique(traces, axis=0)) == 6


def test_the_result_depends_on_threads_only_when_a_chain_is_split():
    assert_same(long_fit(threads=1), long_fit(threads=5))
    assert_same(long_fit(chains=1, threads=2), long_fit(chains=1, threads=2))


@pytest.mark.parametrize("changes", [{}, {"thin": 3}, {"chains": 1, "threads": 2}, {"warmup": None}])
def test_saving_and_extending_equals_running_straight_through(changes, tmp_path):
    long_fit(draws=33, **changes).save(tmp_path / "run")
    assert_same(citezoo.Fit.load(tmp_path / "run").extend(57), long_fit(**changes))


@pytest.mark.parametrize("model", CORE)
def test_empty_documents_keep_their_rows_and_links(model):
    fit = citezoo.fit(model, GAPPY, 2, **QUICK)
    assert fit.mixtures().shape == (5, 2)
    np.testing.assert_allclose(fit.mixtures().sum(axis=1), 1, rtol=1e-5)
    assert fit.run.schema.tokens == {"lda": 5, "link-lda": 9, "cite-lda": 9}.get(model, 12)


def test_one_topic_gives_the_smoothed_frequencies():
    fit = citezoo.fit("lda", GAPPY, 1, priors={"topic_words": 0.5}, **QUICK)
    assert fit.table("topic_words")[0].to_dict() == pytest.approx(
        {"a": 2.5 / 6.5, "b": 2.5 / 6.5, "c": 1.5 / 6.5}
    )


@pytest.mark.parametrize(("topics", "prior"), [(1000, 0.1), (3, 1e-4), (1000, 1e-4), (3, 1e4)])
def test_extreme_settings_give_distributions(topics, prior):
    priors = dict.fromkeys(["doc_topics", "topic_words", "topic_links", "pool_topics"], prior)
    fit = citezoo.fit("cite-plsa-lda", planted(documents=20, length=10), topics, priors=priors, **QUICK)
    assert np.isfinite(fit.posterior.stats["lp"]).all()
    np.testing.assert_allclose(fit.table("topic_words").sum(), 1, rtol=1e-4)
    np.testing.assert_allclose(fit.mixtures().sum(axis=1), 1, rtol=1e-4)


def test_a_text_of_unknown_words_gets_the_priors_mean():
    fit = citezoo.fit("lda", GAPPY, 4, **QUICK)
    np.testing.assert_allclose(fit.infer("never seen"), 0.25, rtol=1e-5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": "cite_lda"}, "Did you mean 'cite-lda'"),
        ({"corpus": Corpus.from_tokens([["a"], ["b"]])}, "no links"),
        ({"corpus": "scipy"}, r"citezoo\.load"),
        ({"topics": 0}, "`topics` must be"),
        ({"topics": 2.5}, "`topics` must be"),
        ({"topics": 70_000}, "at most 65,535 topics"),
        ({"chains": 0}, "`chains` must be"),
        ({"threads": 0}, "`threads` must be"),
        ({"sweeps": 10}, "setting 'sweeps'"),
        ({"keep": "theta"}, "no table 'theta'"),
    ],
)
def test_a_mistake_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        citezoo.fit(**{"model": "link-lda", "corpus": GAPPY, "topics": 2} | QUICK | changes)


def test_a_fit_too_large_for_memory_is_refused_with_its_size():
    with pytest.raises(MemoryError, match="GB"):
        citezoo.fit("lda", planted(), 1000, draws=10**7, keep="doc_topics")


def test_a_second_fit_compiles_nothing():
    citezoo.fit("cite-lda", planted(), 4, **QUICK).topics()
    compiled = []

    def listen(name, seconds, **_):
        compiled.extend([name] * ("backend_compile" in name))

    monitoring.register_event_duration_secs_listener(listen)
    with event.install_recorder("numba:compile") as numba_events:
        citezoo.fit("cite-plsa-lda", planted(documents=50, seed=1), 300, **QUICK).topics()
    monitoring.unregister_event_duration_listener(listen)
    assert (compiled, numba_events.buffer) == ([], [])


def test_tables_that_are_read_in_blocks_give_the_same_fit(monkeypatch):
    monkeypatch.setattr("citezoo.inference.runs.alignment.MATCH", 1.1)  # so that every label is loose
    whole = long_fit(topics=9)
    monkeypatch.setattr("citezoo.inference.runs.alignment.CELLS_PER_BLOCK", 50)
    assert_same(long_fit(topics=9), whole)


def test_each_chains_counts_have_the_posteriors_numbers_and_add_up():
    posterior = long_fit().posterior
    for chain, table in enumerate(posterior.tables["topic_words"]):
        counts = posterior.counts("topic_words", chain)
        total = sum(counts * 100).toarray()
        assert total.sum() == 100 * len(counts) * len(posterior.corpus.words)
        np.testing.assert_allclose(total / total.sum(axis=0), table, atol=0.02)


def test_the_tables_and_snapshots_kept_do_not_grow_with_the_draws():
    short, long = (long_fit(chains=1, draws=draws).run.records[0] for draws in (100, 800))
    assert len(long.snapshots) <= 3
    assert {name: x.shape for name, x in long.sums.items()} == {
        name: x.shape for name, x in short.sums.items()
    }
    assert sum(draws[0].size for draws in long.draws.values()) < 100
