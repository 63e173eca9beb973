"""Reproduce Figure 2 of Kataria, Mitra and Bhatia (2010), and test its claims."""

from itertools import pairwise

import click
import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.data import RESULTS, ROOT
from benchmarks.kataria_data import CORPORA
from benchmarks.kataria_runs import MEASURES, MODELS, PROTOCOL, RADIUS, convergence_times, held_out_scores
from citezoo.evaluation.measures import estimate
from citezoo.evaluation.style import STYLE, colour

OVERLAP = PROTOCOL["share"] / (1 - PROTOCOL["share"])
NAMES = {"aan": "AAN openings", "webkb": "WebKB", "peps": "PEPs"}
PAIRS = [
    ("cite-plsa-lda", "cite-lda"),
    ("cite-plsa-lda", "link-plsa-lda"),
    ("cite-plsa-lda", "link-lda"),
    ("cite-lda", "link-plsa-lda"),
    ("cite-lda", "link-lda"),
    ("link-plsa-lda", "link-lda"),
]


def interval(values: pd.Series, overlap: float = OVERLAP) -> str:
    digits = 0 if values.abs().max() > 3 else 3
    return "{:+.{d}f} ({:+.{d}f}, {:+.{d}f})".format(*estimate(values, overlap=overlap)[:3], d=digits)


def differences(scores: pd.DataFrame) -> pd.DataFrame:
    """Between the models, paired by split and averaged over the numbers of topics."""
    means = scores[scores["radius"] == RADIUS].groupby(["method", "split"])[MEASURES].mean()
    return pd.DataFrame({f"{a} - {b}": (means.loc[a] - means.loc[b]).apply(interval) for a, b in PAIRS}).T


def radius_steps(scores: pd.DataFrame) -> pd.DataFrame:
    """What each wider radius adds to Cite-PLSA-LDA."""
    means = _swept(scores).groupby(["radius", "split"])[MEASURES].mean()
    radii = means.index.unique("radius")
    steps = [*pairwise(radii), (radii[0], RADIUS)]
    return pd.DataFrame({f"{a} to {b}": (means.loc[b] - means.loc[a]).apply(interval) for a, b in steps}).T


def time_differences(times: pd.DataFrame) -> pd.Series:
    means = times.groupby(["method", "seed"])["seconds"].mean()
    return pd.Series({f"{a} - {b}": interval(means[a] - means[b], 0) for a, b in PAIRS})


def draw(scores: dict[str, pd.DataFrame], times: pd.DataFrame) -> Figure:
    """A corpus a column. Likelihoods differ little, so they are shown as gains over a reference."""
    figure = Figure((10, 10))
    panels = figure.subplots(4, 3)
    for (name, table), column in zip(scores.items(), panels.T, strict=True):
        usual = table[(table["radius"] == RADIUS) & table["method"].isin(MODELS)]
        gains = _gains(usual, "method", MODELS[0])
        _lines(column[0], gains, "kataria_log_likelihood", f"{NAMES[name]}: Kataria's likelihood")
        _lines(column[1], gains, "log_likelihood", f"{NAMES[name]}: document completion")
        _lines(column[2], usual, "worst_rank", f"{NAMES[name]}: worst rank of a true link")
    for ax in panels[:2, 0]:
        ax.set_ylabel("nats a word above link-lda")
    for name, ax in zip(("aan", "webkb"), panels[3], strict=False):
        swept = _swept(scores[name])
        gains = _gains(swept, "radius", swept["radius"].min())
        _lines(ax, gains, "log_likelihood", f"{NAMES[name]}: cite-plsa-lda by radius", "radius", "topics")
        ax.legend(title="topics")
    panels[3, 0].set_ylabel("nats a word above radius 3, by completion")
    _lines(panels[3, 2], times, "seconds", "AAN openings: CPU seconds to converge", overlap=0)
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=len(MODELS))
    return figure


def _swept(scores: pd.DataFrame) -> pd.DataFrame:
    """The rows of Cite-PLSA-LDA at the numbers of topics for which the radius varies."""
    rows = scores[scores["method"] == "cite-plsa-lda"]
    return rows[rows.groupby("topics")["radius"].transform("nunique") > 1]


def _gains(scores: pd.DataFrame, column: str, reference: object) -> pd.DataFrame:
    base = scores[scores[column] == reference].set_index(["topics", "split"])[MEASURES]
    paired = base.loc[pd.MultiIndex.from_frame(scores[["topics", "split"]])].to_numpy()
    return scores.assign(**scores[MEASURES] - paired)


def _lines(
    ax: Axes,
    rows: pd.DataFrame,
    y: str,
    title: str,
    x: str = "topics",
    by: str = "method",
    overlap: float = OVERLAP,
) -> None:
    for number, (label, line) in enumerate(rows.groupby(by)):
        points = pd.DataFrame([estimate(values, overlap=overlap) for _, values in line.groupby(x)[y]])
        ticks, label = sorted(line[x].unique()), label if by == "method" else f"{label:g}"
        ax.plot(ticks, points["mean"], "o-", color=colour(number), markersize=3, label=label)
        ax.fill_between(ticks, points["low"], points["high"], color=colour(number), alpha=0.12, linewidth=0)
    ax.set(title=title, xlabel=x, xticks=ticks)


@click.command(help=__doc__)
@click.option("--saved", is_flag=True, help="Fit nothing, and use the tables in benchmarks/results.")
@click.option("--threads", type=int, help="Cores to use.  [default: all]")
def main(saved: bool, threads: int | None) -> None:
    files = {name: RESULTS / f"kataria-{name}.csv" for name in (*CORPORA, "convergence")}
    if not saved:
        for name, read in CORPORA.items():
            held_out_scores(name, read(), threads).to_csv(files[name], index=False, float_format="%.5f")
        convergence_times(CORPORA["aan"]()).to_csv(files["convergence"], index=False, float_format="%.5f")

    scores, times = {name: pd.read_csv(files[name]) for name in CORPORA}, pd.read_csv(files["convergence"])
    for name, table in scores.items():
        means = table[table["radius"] == RADIUS].groupby(["method", "topics"], dropna=False)[MEASURES].mean()
        print(NAMES[name], means.round(3).to_string(), differences(table).to_string(), sep="\n\n", end="\n\n")
        if len(_swept(table)):
            print(radius_steps(table).to_string(), end="\n\n")
    print(times.groupby("method")[["sweeps", "seconds"]].mean().round(2), time_differences(times), sep="\n\n")
    with mpl.rc_context(STYLE):
        draw(scores, times).savefig(ROOT / "docs/images/kataria.png", dpi=100)


if __name__ == "__main__":
    main()
