"""Plots of an evaluation's means and intervals."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, ScalarFormatter

from citezoo.corpus.checks import check_choice
from citezoo.evaluation.comparison.results import LOWER_IS_BETTER, SETTING, Evaluation
from citezoo.evaluation.style import ACCENT, GREY, axes, colour, verbatim

TITLES = {
    "log_likelihood": "log-likelihood of a word",
    "kataria_log_likelihood": "Kataria's log-likelihood of a word",
    "worst_rank": "worst rank",
    "mimno": "Mimno's coherence",
    "ndcg": "nDCG",
    **{name: name.upper() for name in ("map", "mrr", "auc", "pmi", "npmi", "nmi")},
}
MARKERS = "osD^vP<X>"


def title(measure: str) -> str:
    return TITLES.get(measure, measure) + " (lower is better)" * (measure in LOWER_IS_BETTER)


def plot_measure(evaluation: Evaluation, measure: str, ax: Axes | None, along: str | None) -> Axes:
    if measure.endswith("@k"):
        rows = pd.concat(evaluation.rows(f"{measure[:-1]}{k}").assign(k=k) for k in evaluation.design.k)
        along = "k"
    else:
        rows = evaluation.rows(measure)
        along = along or next((name for name in ("topics", "radius") if evaluation.varies(name)), "method")
        check_choice("axis", along, SETTING)
    ax = axes(ax)
    if along == "method":
        _dots(ax, evaluation, rows)
        ax.set_xlabel(title(measure))
    else:
        _curves(ax, evaluation, rows, along)
        ax.set(xlabel=along, ylabel=title(measure))
    return ax


def _dots(ax: Axes, evaluation: Evaluation, rows: pd.DataFrame) -> None:
    colours = [GREY if pd.isna(topics) else ACCENT for topics in rows["topics"]]
    ax.hlines(rows.index, rows["low"], rows["high"], colours)
    ax.scatter(rows["mean"], rows.index, c=colours)
    names = [evaluation.name(*setting) for setting in rows[SETTING].itertuples(index=False)]
    ax.set_yticks(rows.index, names, parse_math=False)
    ax.set_ylim(len(rows) - 0.5, -0.5)


def _curves(ax: Axes, evaluation: Evaluation, rows: pd.DataFrame, along: str) -> None:
    # Lines go in the table's order, so a method has one colour in every plot.
    table = evaluation.table
    order = list(dict.fromkeys(_names(evaluation, table, along)))
    lines = {}
    for name, line in rows.groupby(pd.Categorical(_names(evaluation, rows, along), order), observed=True):
        number, line = order.index(name), line.sort_values(along)
        if line[along].isna().all():
            lines[name] = ax.axhline(line["mean"].iloc[0], color=colour(number), linestyle="--", linewidth=1)
            continue
        x, marker = line[along].to_numpy(float), MARKERS[number % len(MARKERS)]
        (lines[name],) = ax.plot(x, line["mean"], color=colour(number), marker=marker, markersize=4)
        ax.fill_between(x, line["low"], line["high"], color=colour(number), alpha=0.1, linewidth=0)
    ticks = rows[along].dropna().unique().astype(float)
    if along == "topics":
        ax.set_xscale("log")
        ax.xaxis.set(major_formatter=ScalarFormatter(), minor_locator=NullLocator())
    if len(ticks) <= 10:
        ax.set_xticks(ticks)
    verbatim(ax.legend(lines.values(), lines.keys(), loc="upper left", bbox_to_anchor=(1, 1)))


def _names(evaluation: Evaluation, rows: pd.DataFrame, along: str) -> list[str]:
    """The name of the line that each row lies on."""
    settings = rows.assign(**{along: None})[SETTING]
    return [evaluation.name(*setting) for setting in settings.itertuples(index=False)]
