import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from matplotlib.figure import Figure
from scipy import stats
from support.corpora import planted

import citezoo
from citezoo.commands import main
from citezoo.corpus.splits import hold_out
from citezoo.evaluation.comparison import Design, cells
from citezoo.evaluation.measures import completion
from citezoo.inference import sample

SCHEDULE = {"chains": 1, "warmup": 15, "draws": 2}
QUICK = SCHEDULE | {"repeats": 2, "threads": 1}
FLAGS = ["--chains=1", "--warmup=15", "--draws=2", "--repeats=2", "--threads=1"]
MARKUP = "<script>$^$</script>"


@pytest.fixture(scope="module")
def corpus():
    return planted(documents=60, length=20)


@pytest.fixture(scope="module")
def result(corpus):
    models = {"lda": "lda", MARKUP: "cite-lda"}
    return citezoo.evaluate(
        corpus, models, [2, 4], rankers=["bm25", "lda-bayes"], estimator="kataria", **QUICK
    )


@pytest.fixture(scope="module")
def alone(corpus):
    return citezoo.evaluate(corpus, "cite-lda", 4, **QUICK)


@pytest.fixture
def fits(monkeypatch):
    """The training corpus of each fit so far."""
    seen = []

    def spy(model, corpus, **settings):
        seen.append(corpus)
        return sample(model, corpus, **settings)

    monkeypatch.setattr(cells, "sample", spy)
    return seen


def values(result, method, measure, topics=None):
    scores = result.scores
    rows = scores[(scores["method"] == method) & (scores["measure"] == measure)]
    return (rows[rows["topics"] == topics] if topics else rows)["value"].to_numpy()


def test_the_table_is_tidy_and_has_the_baselines(result):
    table = result.table
    assert not table.duplicated(["method", "topics", "radius", "measure"]).any()
    assert ((table["low"] <= table["mean"]) & (table["mean"] <= table["high"])).all()
    assert {"most-cited", "tfidf", "bm25", "lda", "lda + lda-bayes"} < set(table["method"])
    assert {"perplexity", "kataria_log_likelihood", "f@50", "worst_rank", "mimno", "nmi"} < set(
        result.measures
    )
    assert result.rows("perplexity")["topics"][0] == 4
    assert len(result.costs) == 8
    assert "most-cited" in repr(result)


def test_a_score_is_that_of_the_same_fit_made_by_hand(result, corpus):
    split = hold_out(corpus, seed=1)
    posterior = sample("lda", split.train, 4, seed=1, **SCHEDULE)
    expected = completion(posterior, [case.query for case in split.cases], seed=1)
    assert values(result, "lda", "perplexity", 4)[1] == pytest.approx(expected.perplexity)


def test_differences_are_paired_by_split_and_by_topics(result):
    found = result.compare("map", against="lda").set_index(["method", "topics"]).loc[MARKUP, 2]
    differences = values(result, MARKUP, "map", 2) - values(result, "lda", "map", 2)
    t = differences.mean() / np.sqrt(differences.var(ddof=1) * (1 / 2 + 3 / 7))
    assert found["against"] == "lda, 2 topics"
    assert [found["difference"], found["p"]] == pytest.approx([differences.mean(), 2 * stats.t.sf(abs(t), 1)])


def test_one_split_has_intervals_over_its_queries(corpus):
    result = citezoo.evaluate(corpus, "lda", 4, split="time", year=2007, **SCHEDULE)
    assert result.rows("log_likelihood")["low"].notna().all()
    assert result.compare("mrr")["p"].between(0, 1).all()


def test_folds_score_every_document_once(corpus):
    result = citezoo.evaluate(corpus, "lda", 4, split="folds", **QUICK)
    words = result.values.query("measure == 'log_likelihood'")["weight"]
    assert len(words) == len(corpus)


def test_hidden_links_never_reach_the_model(corpus, fits):
    result = citezoo.evaluate(corpus, "cite-lda", 4, split="links", candidates="cited", **QUICK)
    assert "perplexity" not in result.measures
    for number, train in enumerate(fits):
        cases = Design("links").make_split(corpus, number).cases
        assert not any(train.adjacency[case.query.row, row] for case in cases for row in case.truth)
        assert len(train.mentions) == len(train.links) < len(corpus.links)


def test_a_corpus_without_links_gets_lda_alone(corpus):
    result = citezoo.evaluate(corpus.without_links(np.ones(len(corpus.links), bool)), topics=2, **QUICK)
    assert list(result.summary().index.get_level_values("method")) == ["lda"]


def test_a_shared_prior_goes_to_the_models_that_have_its_table(corpus):
    models = {"lda": {"priors": {"doc_topics": 2}}, "link-lda": {}}
    priors = {"doc_topics": 0.5, "topic_links": 0.3}
    settings = citezoo.evaluate(corpus, models, 2, priors=priors, **QUICK).settings
    assert [settings[name]["doc_topics"] for name in models] == [2, 0.5]
    assert settings["link-lda"]["topic_links"] == 0.3


def test_an_interrupted_grid_resumes(corpus, alone, tmp_path, fits, monkeypatch):
    def stop_the_second(*args):
        if len(fits) == 2:
            raise KeyboardInterrupt
        return completion(*args)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(cells, "completion", stop_the_second)
        citezoo.evaluate(corpus, "cite-lda", 4, out=tmp_path, **QUICK)
    resumed = citezoo.evaluate(corpus, "cite-lda", 4, out=tmp_path, **QUICK)
    assert len(fits) == 3
    pd.testing.assert_frame_equal(resumed.table, alone.table, check_exact=True)


def test_saved_cells_serve_only_the_same_question(corpus, tmp_path, fits):
    def count_fits(corpus=corpus, model="lda", **changes):
        fits.clear()
        citezoo.evaluate(corpus, {"m": model}, 2, out=tmp_path, **QUICK | {"repeats": 1} | changes)
        return len(fits)

    assert [count_fits(), count_fits(), count_fits(repeats=2)] == [1, 0, 1]
    assert count_fits(priors={"doc_topics": 1.0}) == count_fits(model="link-lda") == count_fits(seed=3) == 1
    assert count_fits(replace(corpus, labels=corpus.labels[::-1])) == 1
    for file in (tmp_path / "cells").iterdir():
        file.write_bytes(b"half")
    with pytest.raises(ValueError, match="is damaged"):
        count_fits()


def test_processes_give_the_same_results_for_a_local_function(corpus, alone):
    def local(corpus, topics):
        citezoo.models.cite_lda(corpus, topics)

    spread = citezoo.evaluate(corpus, {"cite-lda": local}, 4, **QUICK | {"threads": 2})
    pd.testing.assert_frame_equal(spread.table, alone.table, check_exact=True)


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_cell_that_fails_in_a_process_stops_the_grid_cleanly(corpus, capfd):
    whole = len(corpus)

    def failing(corpus, topics):
        if len(corpus) < whole:
            raise ValueError("too few documents")
        citezoo.models.lda(corpus, topics)

    with pytest.raises(ValueError, match="too few documents"):
        citezoo.evaluate(corpus, failing, 2, **QUICK | {"threads": 2, "repeats": 20})
    assert not capfd.readouterr().err


def test_a_dask_cluster_gives_the_same_results(corpus, alone, tmp_path):
    distributed = pytest.importorskip("distributed")
    corpus.save(tmp_path / "corpus")
    layout = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**layout) as cluster, distributed.Client(cluster) as client:
        spread = citezoo.evaluate(corpus, "cite-lda", 4, client=client, **QUICK)
        options = ["--model=cite-lda", "--topics=4", "--format=csv", "--scheduler", cluster.scheduler_address]
        shown = CliRunner().invoke(main, ["evaluate", str(tmp_path / "corpus"), *options, *FLAGS])
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) == 8
    pd.testing.assert_frame_equal(spread.table, alone.table, check_exact=True)
    assert shown.stdout == alone.table.to_csv(index=False, lineterminator="\n")


def test_plots_and_the_page_keep_labels_as_text(result):
    ax = result.plot("recall@k", Figure().add_subplot())
    assert list(ax.lines[0].get_xdata()) == [10, 50]
    assert len(result.plot("map", Figure().add_subplot(), "method").get_yticks()) == len(result.rows("map"))
    page = BeautifulSoup(result.report().html, "html.parser")
    assert f"{MARKUP}, 4 topics" in page.get_text()
    assert not page.find("script")
    assert len(page.find_all("img")) == len(result.headline)


def test_choosing_a_radius(corpus):
    choice = citezoo.choose("cite-lda", corpus, 4, radius=[0, 5], **QUICK)
    assert (choice.measure, choice.radius) == ("ndcg", choice.table["radius"][0])
    assert choice.table["mean"].is_monotonic_decreasing and choice.table["mean"].is_unique
    assert list(choice.plot(Figure().add_subplot()).lines[0].get_xdata()) == [0, 5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": "cite_lda"}, "Did you mean 'cite-lda'"),
        ({"models": ["lda", "lda"]}, "Two methods are called 'lda'"),
        ({"models": {"tfidf": "lda"}}, "Two methods are called 'tfidf'"),
        ({"rankers": "bm26"}, "no ranker 'bm26'"),
        ({"rankers": {"wsic": {"colour": 1}}}, "unexpected keyword argument 'colour'"),
        ({"models": [], "rankers": "wsic"}, "needs topics"),
        ({"topics": [2, 0]}, "`topics` must be a whole number"),
        ({"k": []}, "`k` needs at least one"),
        ({"split": "random"}, "no split 'random'"),
        ({"share": 1.5}, "between 0 and 1"),
        ({"year": 2005}, "belongs to the split by time"),
        ({"split": "time", "repeats": 3}, "only one split by time"),
        ({"priors": {"topic_links": 1}}, "None of these models"),
        ({"sweeps": 10}, "sweeps"),
    ],
)
def test_mistakes_are_refused_before_any_fit(corpus, fits, options, message):
    with pytest.raises(ValueError, match=message):
        citezoo.evaluate(corpus, **{"models": "lda", "threads": 1} | options)
    assert not fits


def test_choose_refuses_what_it_cannot_decide(corpus):
    with pytest.raises(ValueError, match="nothing to choose"):
        citezoo.choose("lda", corpus, 4)
    with pytest.raises(ValueError, match="no measure 'perplexity'"):
        citezoo.choose("lda", corpus, split="links", measure="perplexity")
    with pytest.raises(ValueError, match="no citation contexts"):
        citezoo.choose("cite-lda", replace(corpus, mentions=corpus.mentions[:0]), radius=[1, 2])


def test_the_commands(corpus, tmp_path):
    corpus.save(source := str(tmp_path / "corpus"))
    options = ["--models", "none", "--rankers", "bm25,pagerank", "--format", "json", "--out", str(tmp_path)]
    shown = CliRunner().invoke(main, ["evaluate", source, *options])
    assert {row["method"] for row in json.loads(shown.stdout)} == {"most-cited", "tfidf", "bm25", "pagerank"}
    assert len(pd.read_csv(tmp_path / "evaluation.csv")) == len(json.loads(shown.stdout))
    assert "pagerank" in (tmp_path / "evaluation.html").read_text("utf-8")
    assert "4 topics" in CliRunner().invoke(main, ["choose", source, "--topics", "1,4", *FLAGS]).stdout
    assert "'x' is not a valid" in CliRunner().invoke(main, ["choose", source, "--topics", "1,x"]).stderr
