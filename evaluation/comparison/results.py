"""What a comparison found: tidy tables, paired tests, plots and a page."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from citezoo.corpus import Corpus
from citezoo.corpus.checks import check_choice
from citezoo.corpus.files import StrPath
from citezoo.evaluation.comparison.cells import CPU_SECONDS
from citezoo.evaluation.comparison.design import ESTIMATORS, Design
from citezoo.evaluation.measures import Estimate, estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from citezoo.evaluation.page import Page

SETTING = ["method", "topics", "radius"]
SIGNIFICANT = 0.05
LOWER_IS_BETTER = ("perplexity", "worst_rank")
UNBOUNDED = (*ESTIMATORS.values(), "pmi", "npmi", "mimno")


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The result of `citezoo.evaluate`.

    A method is a model, a ranker, or "model + ranker". A model by itself ranks by its own link
    probability, or by LDA-Bayes if it has none. Intervals are at 95%. With several splits they are over
    the splits, widened for their overlap. With one they are over its queries, and so leave out how
    much a fit varies with its seed.
    """

    corpus: Corpus
    design: Design
    settings: Mapping[str, Mapping[str, Any]]
    """What each model was fitted with."""
    values: pd.DataFrame
    """Every query's value, by method, topics, radius, split and measure, with its weight in the mean."""

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The value of each method, topics, radius and measure on each split."""
        scores = self._means[self._means["measure"] != CPU_SECONDS]
        likelihood = scores[scores["measure"] == "log_likelihood"]
        perplexity = likelihood.assign(measure="perplexity", value=np.exp(-likelihood["value"]))
        return pd.concat([scores, perplexity]).sort_index(kind="stable").reset_index(drop=True)

    @property
    def costs(self) -> pd.DataFrame:
        """The CPU seconds that the process spent on each fit."""
        costs = self._means[self._means["measure"] == CPU_SECONDS].drop(columns="measure")
        return costs.rename(columns={"value": CPU_SECONDS}).reset_index(drop=True)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The mean and its interval, for each method, topics, radius and measure."""
        rows = []
        for (*setting, measure), units in self._units.items():
            mean, low, high, _ = self._estimate(units["value"], units)
            if measure not in UNBOUNDED:
                low, high = np.clip([low, high], *((1, np.inf) if measure == "worst_rank" else (0, 1)))
            rows.append([*setting, measure, mean, low, high])
            if measure == "log_likelihood":
                rows.append([*setting, "perplexity", *np.exp([-mean, -high, -low])])
        return _frame(rows, ["measure", "mean", "low", "high"])

    @property
    def measures(self) -> list[str]:
        """The measures that could be taken on this corpus and split."""
        return list(self.table["measure"].unique())

    @property
    def headline(self) -> list[str]:
        """The measures that are shown by default."""
        wanted = [
            "perplexity",
            ESTIMATORS["kataria"],
            *(f"recall@{k}" for k in {self.design.k[0]: 0, self.design.k[-1]: 0}),
        ]
        return [
            each for each in (*wanted, "map", "mrr", "worst_rank", "npmi", "nmi") if each in self.measures
        ]

    def summary(self, *measures: str) -> pd.DataFrame:
        """The means, with a method a row and a measure a column."""
        columns = {name: self.rows(name).set_index(SETTING)["mean"] for name in measures or self.headline}
        return pd.DataFrame(columns).reindex(pd.MultiIndex.from_frame(self.table[SETTING].drop_duplicates()))

    def rows(self, measure: str) -> pd.DataFrame:
        """One measure's rows of `table`, the best first."""
        check_choice("measure", measure, self.measures)
        rows = self.table[self.table["measure"] == measure]
        return rows.sort_values(
            "mean", ascending=measure in LOWER_IS_BETTER, kind="stable", ignore_index=True
        )

    def compare(self, measure: str, against: str | None = None) -> pd.DataFrame:
        """Each method's paired difference from another, with its interval and an unadjusted p-value.

        Perplexity is compared as log-likelihood.

        Args:
            against: A method, which is taken at the same topics and radius where it has them. By
                default all are compared with the best.
        """
        measure = "log_likelihood" if measure == "perplexity" else measure
        ranked = list(self.rows(measure)[SETTING].itertuples(index=False, name=None))
        if against is not None:
            check_choice("method", against, dict.fromkeys(method for method, *_ in ranked))
        rows = []
        for setting in ranked:
            other = ranked[0] if against is None else _counterpart(setting, against, ranked)
            if other is not setting:
                ours, theirs = (self._units[*each, measure] for each in (setting, other))
                difference = self._estimate(ours["value"].to_numpy() - theirs["value"].to_numpy(), ours)
                rows.append([*setting, measure, self.name(*other), *difference])
        return _frame(rows, ["measure", "against", "difference", "low", "high", "p"])

    def varies(self, column: str) -> bool:
        """Whether the comparison has several values of "topics" or of "radius"."""
        return self.table[column].nunique() > 1

    def name(self, method: str, topics: Any, radius: Any) -> str:
        """The method, with whichever of its topics and radius vary in this comparison."""
        size = f", {topics} topics" if self.varies("topics") and not pd.isna(topics) else ""
        return method + size + (f", radius {radius}" if self.varies("radius") and radius is not None else "")

    def plot(self, measure: str | None = None, ax: Axes | None = None, along: str | None = None) -> Axes:
        """Plot means and intervals. A name such as "recall@k" plots that measure against k.

        Args:
            along: "topics", "radius" or "method". By default the first of them that varies.
        """
        from citezoo.evaluation.comparison.plots import plot_measure

        return plot_measure(self, measure or self.headline[0], ax, along)

    def report(self, path: StrPath | None = None) -> Page:
        """One self-contained HTML page of tables, tests, plots and settings. A `path` saves it."""
        from citezoo.evaluation.comparison.page import evaluation_page

        page = evaluation_page(self)
        if path is not None:
            page.save(path)
        return page

    def __repr__(self) -> str:
        return f"{self._heading()}\n{self._shown().to_string(index=False)}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self._heading())}</p>{self._shown().to_html(index=False)}"

    def _heading(self) -> str:
        return f"Evaluation on {len(self.corpus):,} documents: {self.design}"

    def _shown(self) -> pd.DataFrame:
        shown = self.summary().map(show_number).reset_index(drop=False)
        shown["topics"] = shown["topics"].map(show_number)
        return shown if self.varies("radius") else shown.drop(columns="radius")

    @cached_property
    def _means(self) -> pd.DataFrame:
        values = self.values.dropna(subset="value")
        totals = values.assign(value=values["value"] * values["weight"])
        sums = totals.groupby([*SETTING, "measure", "split"], dropna=False, sort=False).sum()
        return (sums["value"] / sums["weight"]).rename("value").reset_index()

    @cached_property
    def _units(self) -> dict[tuple, pd.DataFrame]:
        """What each interval is taken over."""
        units = self.values if self.design.splits == 1 else self._means.assign(weight=1.0)
        groups = units[units["measure"] != CPU_SECONDS].groupby(
            [*SETTING, "measure"], dropna=False, sort=False
        )
        return {
            (method, pd.NA if pd.isna(topics) else topics, *rest): x for (method, topics, *rest), x in groups
        }

    def _estimate(self, values: Any, units: pd.DataFrame) -> Estimate:
        share = self.design.test_share if self.design.splits > 1 else 0
        return estimate(values, units["weight"], share / (1 - share))


def show_number(value: Any) -> str:
    """Three decimals for a small number, fewer for a large one, and nothing for a missing one."""
    if pd.isna(value):
        return ""
    is_whole = float(value).is_integer() and abs(value) > 1
    return f"{value:,.0f}" if is_whole else f"{value:,.1f}" if abs(value) >= 10 else f"{value:.3f}"


def _counterpart(setting: tuple, method: str, ranked: list[tuple]) -> tuple:
    """Of that method's settings, the best of those that agree most with `setting`."""
    theirs = [each for each in ranked if each[0] == method]
    return max(theirs, key=lambda each: sum(str(a) == str(b) for a, b in zip(each, setting, strict=True)))


def _frame(rows: list[list], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=[*SETTING, *columns]).astype({"topics": "Int64", "radius": int})
