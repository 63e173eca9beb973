"""`citezoo.choose`: the number of topics and the context radius, from validation splits."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from citezoo.corpus import Corpus
from citezoo.evaluation.comparison.design import Design, whole_numbers
from citezoo.evaluation.comparison.results import SIGNIFICANT, Evaluation
from citezoo.evaluation.comparison.study import evaluate
from citezoo.models import Model

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TOPICS = (5, 10, 20, 40, 80)


@dataclass(frozen=True, eq=False, repr=False)
class Choice:
    """The setting that one measure picks for one model, and the evaluation that it rests on.

    Spare topics cost little, so the curve is flat beyond the right number. The choice is therefore the
    fewest topics whose mean is within one standard error of the best, and not worse by the paired test.
    """

    evaluation: Evaluation
    measure: str

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each setting's mean and interval, the best first, and the p-value of its gap to the best."""
        alone = self._alone
        tests = alone.compare(self.measure)[["topics", "radius", "p"]]
        return alone.rows(self.measure).merge(tests, how="left").drop(columns=["method", "measure"])

    @property
    def topics(self) -> int:
        return int(self._chosen["topics"])

    @property
    def radius(self) -> int:
        return int(self._chosen["radius"])

    def plot(self, ax: Axes | None = None) -> Axes:
        """The curve of the measure, with the choice marked."""
        along = "topics" if self.evaluation.varies("topics") else "radius"
        ax = self._alone.plot(self.measure, ax, along)
        ax.axvline(getattr(self, along), color="grey", linestyle=":")
        return ax

    def __repr__(self) -> str:
        return (
            f"{self._heading()}\n{self.table.to_string(index=False, na_rep='', float_format='{:.4f}'.format)}"
        )

    def _repr_html_(self) -> str:
        table = self.table.to_html(index=False, na_rep="", float_format="{:.4f}".format)
        return f"<p>{escape(self._heading())}</p>{table}"

    @cached_property
    def _chosen(self) -> pd.Series:
        table, scores = self.table, self._alone.scores
        best = table.iloc[0]
        is_best = (
            scores[["topics", "radius", "measure"]] == [best["topics"], best["radius"], self.measure]
        ).all(axis=1)
        is_near = (table["mean"] - best["mean"]).abs() <= scores["value"][is_best].sem()
        as_good = table[(is_near & (table["p"] >= SIGNIFICANT)) | (table.index == 0)]
        return as_good.loc[as_good["topics"].idxmin()]

    @cached_property
    def _alone(self) -> Evaluation:
        """The evaluation without its baselines."""
        values = self.evaluation.values
        return replace(self.evaluation, values=values[values["method"].isin(list(self.evaluation.settings))])

    def _heading(self) -> str:
        tried = self.table[["topics", "radius"]]
        edges = [name for name in tried if tried[name].min() < tried[name].max() == self._chosen[name]]
        advice = "".join(f" No larger `{name}` was tried, and one may be better." for name in edges)
        return f"Chosen by {self.measure}: {self.topics} topics and radius {self.radius}.{advice}"


def choose(
    model: str | Model,
    corpus: Corpus,
    topics: int | Iterable[int] | None = None,
    *,
    radius: int | Iterable[int] | None = None,
    measure: str | None = None,
    **options: Any,
) -> Choice:
    """Pick the number of topics, the context radius or both, on validation splits of `corpus`.

    If a test follows, give only its training side as `corpus`.

    Args:
        topics: The numbers to try. By default 5, 10, 20, 40 and 80, or just 20 if `radius` is given.
        radius: The radii to try. By default the corpus's.
        measure: By default "log_likelihood". If only the radius varies or links are hidden, it is "ndcg".
        options: As for `citezoo.evaluate`.
    """
    sizes = whole_numbers("topics", (TOPICS if radius is None else 20) if topics is None else topics, 1)
    radii = () if radius is None else whole_numbers("radius", radius, 0)
    if len(sizes) < 2 and len(radii) < 2:
        raise ValueError("There is nothing to choose from. Give several values of `topics` or of `radius`.")
    if len(radii) > 1 and not len(corpus.mentions):
        raise ValueError("The corpus has no citation contexts, so the radius changes nothing.")
    if measure is None:
        measure = "log_likelihood" if len(sizes) > 1 and options.get("split") != "links" else "ndcg"
    Design.take(dict(options)).check_measure(measure)
    return Choice(evaluate(corpus, [model], sizes, radius=radii or None, **options), measure)
