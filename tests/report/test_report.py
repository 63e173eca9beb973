"""The report's data, its plots and its command, over fits of every shape."""

import json
from io import BytesIO

import matplotlib as mpl
import numpy as np
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from matplotlib.figure import Figure
from support.corpora import planted, tiny

import citezoo
from citezoo.commands import main
from citezoo.evaluation.findings import Findings

UNLINKED = citezoo.Corpus.from_tokens([["a", "b", "a"], [], ["c", "b"]])


def test_the_page_and_the_data_agree_with_the_fit(fit, report):
    page, data = BeautifulSoup(report.html, "lxml"), report.to_dict()
    assert page.section["id"] == "verdict" and page.section.strong.text == data["verdict"] == "mixed"
    for topic, words in fit.top_words(5).groupby("topic")["word"]:
        shown = page.select(f"#topic-{topic} .words li > :first-child")
        assert (
            [x.text for x in shown[:5]]
            == [x["word"] for x in data["topics"][topic]["words"][:5]]
            == list(words)
        )
        assert data["topics"][topic]["cites"][0]["other"] == topic
    assert (data["corpus"]["documents"], data["settings"]["seed"]) == (120, 0)
    assert data["priors"] == fit.priors and "numpyro" in data["versions"]


@pytest.mark.parametrize(
    ("model", "corpus", "settings"),
    [
        ("lda", UNLINKED, {"topics": 1, "chains": 1, "warmup": 0, "draws": 1}),
        ("cite-plsa-lda", tiny(), {"topics": 3, "chains": 2, "warmup": 0, "draws": 3}),
        ("phits", planted(), {"topics": 2, "chains": 2, "warmup": 20}),
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
def test_a_fit_of_any_shape_has_a_page(model, corpus, settings):
    report = citezoo.fit(model, corpus, **settings).report()
    page = BeautifulSoup(report.html, "lxml")
    assert len(page.select("article")) == settings["topics"]
    assert not {"nan", "None", "inf"} & set(page.main.text.split())
    json.dumps(report.to_dict(), allow_nan=False)


def test_a_model_without_a_table_of_documents_has_findings():
    fit = citezoo.fit("author-topic", planted(), 4, chains=2, warmup=30, draws=5)
    data = Findings(fit.posterior).to_dict()
    assert len(data["topics"][0]["documents"]) == 5 and data["predictive_checks"]
    assert "Author 0-0" in fit.idata["chain_means"]["author"]


def test_every_plot_draws_on_the_given_axes_and_changes_no_setting(fit, markup):
    names = [line.split("(")[0].removeprefix("fit.plot.") for line in repr(fit.plot).splitlines()]
    options = {"words": {"topic": fit.table("topic_words").loc[markup[2]].idxmax(), "n": 12}}
    before = dict(mpl.rcParams)
    names.remove("influence")  # it needs a model of sources
    assert {"progress", "citation_graph", "spread"} < set(names)
    for name in names:
        ax = Figure().add_subplot()
        assert getattr(fit.plot, name)(ax=ax, **options.get(name, {})) is ax and ax.has_data()
        if name in ("words", "citation_graph"):  # they print words, which must not be read as TeX
            ax.figure.savefig(BytesIO(), format="svg")
    fit.plot.progress()
    assert dict(mpl.rcParams) == before


def test_the_trace_is_of_the_quantity_asked_for(fit):
    lines = fit.plot.trace("topic_shares", 2).lines
    np.testing.assert_allclose([x.get_ydata() for x in lines], fit.posterior.draws["topic_shares"][:, :, 2])
    with pytest.raises(ValueError, match="The draws have lp, topic_shares"):
        fit.plot.trace("shares")
    with pytest.raises(ValueError, match="from 0 to 3"):
        fit.plot.ranks("topic_shares", 4)


def test_the_command(tmp_path):
    folder, run = tmp_path / "my run", CliRunner().invoke
    citezoo.fit("lda", UNLINKED, 2, chains=2, warmup=0, draws=2, out=folder)
    assert (
        json.loads(run(main, ["report", str(folder), "--format", "json"]).stdout)["verdict"] == "undetermined"
    )
    assert not (folder / "report.html").exists()

    advice = run(main, ["report", str(folder)]).stdout
    assert "undetermined" in (folder / "report.html").read_text(encoding="utf-8")
    command = next(line for line in advice.splitlines() if "citezoo extend" in line)
    assert run(main, command.replace("citezoo ", "", 1) + " --no-report").stdout.count("mixed: ") == 1
    assert "holds no fit" in run(main, ["report", str(tmp_path)]).stderr
