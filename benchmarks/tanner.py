"""Reproduce Tables 4 to 7 and Figures 3 and 4 of Tanner and Charniak (2015)."""

from functools import partial

import click
import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.data import RESULTS, ROOT, corpus
from benchmarks.tanner_runs import DEPTH, Experiments, settings
from citezoo.evaluation.style import GREY, STYLE, colour

TABLE_4 = {
    "logit-expanded": 0.647,
    "lda-bayes": 0.496,
    "wsic": 0.442,
    "link-lda": 0.431,
    "lda-bayes-uniform": 0.309,
}
"""The published recall at 50."""
TABLE_5 = {
    "metadata only": 0.403,
    "remove lda-bayes": 0.583,
    "add topics": 0.564,
    "remove topics": 0.606,
    "add previously-cited-source": 0.581,
    "remove previously-cited-source": 0.599,
    "add previously-cited-author": 0.484,
    "remove previously-cited-author": 0.641,
    "add shared-authors": 0.543,
    "remove shared-authors": 0.636,
    "add prior-probability": 0.501,
    "remove prior-probability": 0.639,
    "add title-similarity": 0.513,
    "remove title-similarity": 0.623,
    "add years-between": 0.498,
    "remove years-between": 0.645,
}
BASELINES = ("tfidf", "most-cited")
TABLES = {
    "settings": settings,
    "systems": Experiments.systems,
    "curves": partial(Experiments.curves, names=[*TABLE_4, *BASELINES]),
    "topics": Experiments.topics,
}


def draw(curves: pd.DataFrame) -> Figure:
    """Figures 3 and 4, with Table 4's published recalls as rings."""
    figure = Figure((10, 3.8))
    by_depth, by_recall = figure.subplots(1, 2)
    for number, (name, curve) in enumerate(curves.groupby("system", sort=False)):
        style = {"color": colour(number), "linestyle": "--" if name in BASELINES else "-"}
        by_depth.plot(curve["k"], curve["recall"], **style)
        by_recall.plot(curve["recall"], curve["precision"], label=name, **style)
        if name in TABLE_4:
            by_depth.plot(DEPTH, TABLE_4[name], "o", color=colour(number), fillstyle="none")
    by_depth.plot([], [], "o", color=GREY, fillstyle="none", label="published")
    by_depth.set(title="Figure 3", xlabel="sources returned", ylabel="recall")
    by_recall.set(title="Figure 4", xlabel="recall", ylabel="precision")
    by_depth.legend()
    by_recall.legend()
    return figure


def extremes(topics: pd.DataFrame) -> pd.DataFrame:
    """Tables 6 and 7: the five most and least important topics, with their ranks by coherence."""
    ranks = topics[["pmi", "mimno"]].rank(ascending=False).astype(int)
    return topics.assign(**ranks).set_index(topics.index + 1).iloc[[*range(5), *range(-5, 0)]]


@click.command(help=__doc__)
@click.option("--saved", is_flag=True, help="Fit nothing, and use the tables in benchmarks/results.")
def main(saved: bool) -> None:
    files = {name: RESULTS / f"tanner-{name}.csv" for name in TABLES}
    if not saved:
        experiments = Experiments(corpus("aan"))
        for name, compute in TABLES.items():
            compute(experiments).to_csv(files[name], float_format="%.4f")

    varied, systems, curves, topics = (pd.read_csv(file) for file in files.values())
    systems.insert(1, "published", systems["system"].map(TABLE_4 | TABLE_5))
    agreement = topics[["weight", "pmi", "mimno", "share"]].corr("spearman")
    for table in (systems, varied, extremes(topics), agreement):
        print(table.round(3).to_string(), end="\n\n")
    with mpl.rc_context(STYLE):
        draw(curves).savefig(ROOT / "docs/images/tanner.png", dpi=100)


if __name__ == "__main__":
    main()
