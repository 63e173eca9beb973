"""Fit one model under several priors, and show how each fares."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from citezoo.corpus import Corpus
from citezoo.corpus.checks import whole_number
from citezoo.corpus.files import StrPath
from citezoo.corpus.splits import Split
from citezoo.evaluation import diagnose
from citezoo.evaluation.comparison.cells import CPU_SECONDS, Cell, measured
from citezoo.evaluation.comparison.design import Design
from citezoo.evaluation.comparison.grid import run_grid
from citezoo.evaluation.comparison.methods import read_models
from citezoo.evaluation.comparison.results import Evaluation, show_number
from citezoo.inference import Posterior
from citezoo.inference.sampling import check_corpus
from citezoo.models import Model
from citezoo.models.priors import Priors, checked_priors

if TYPE_CHECKING:
    from collections.abc import Sequence

    from matplotlib.axes import Axes

# Enough for a verdict.
SCHEDULE = {"chains": 4, "warmup": None, "draws": 250}
VERDICT = "verdict:"


def compare_priors(
    model: str | Model,
    corpus: Corpus,
    priors: Mapping[str, Priors],
    topics: int = 20,
    *,
    out: StrPath | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> PriorComparison:
    """Fit `model` under each set of priors to the same split, and measure it on the held-out documents.

    Args:
        priors: By a label of your choice, what `citezoo.fit` takes as `priors`. `{}` is the defaults.
        out: A folder in which each finished fit's measures are kept, so that a later call skips it.
        threads: How many fits run at once.
        options: As in `citezoo.evaluate`, but by default there is one split, and each fit has 4 chains
            of 250 draws after an automatic warm-up.
    """
    check_corpus(corpus)
    if (
        not isinstance(priors, Mapping)
        or not priors
        or not all(isinstance(x, Mapping) for x in priors.values())
    ):
        raise ValueError(
            "Give each set of priors a label, as in {'default': {}, 'flat': {'doc_topics': 1.0}}."
        )
    options = ({} if options.get("split") == "folds" else {"repeats": 1}) | SCHEDULE | options
    design = Design.take(options)
    design.make_split(corpus, 0)  # a split that cannot be made should not wait for a worker
    entries = {label: {"model": model, "priors": checked_priors(each)} for label, each in priors.items()}
    fits = read_models(entries, corpus, options | {"topics": whole_number("topics", topics, 1)})
    cells = [
        _JudgedCell(design, split, corpus.radius, (), fit) for fit in fits for split in range(design.splits)
    ]

    values = run_grid(corpus, cells, out, threads, None, progress)
    is_verdict = values["measure"].str.startswith(VERDICT)
    verdicts = values[is_verdict].groupby("method", sort=False)["measure"]
    return PriorComparison(
        Evaluation(corpus, design, {fit.label: fit.described for fit in fits}, values[~is_verdict]),
        verdicts.agg(lambda found: ", ".join(found.str.removeprefix(VERDICT).unique())),
    )


@dataclass(frozen=True, eq=False, repr=False)
class PriorComparison:
    """The result of `compare_priors`."""

    evaluation: Evaluation
    """Every measure, with intervals, paired tests and a report."""
    verdicts: pd.Series
    """The convergence verdict under each prior, or all those of several splits."""

    @cached_property
    def table(self) -> pd.DataFrame:
        """A prior a row: held-out fit, its paired gain over the first, coherence, recall and verdict."""
        evaluation = self.evaluation
        table = evaluation.summary(*self._measures).droplevel(["topics", "radius"])
        if "log_likelihood" in table:
            gains = self._gains("log_likelihood").set_axis(["gain", "gain_low", "gain_high"], axis=1)
            table = pd.concat([table.iloc[:, :1], gains, table.iloc[:, 1:]], axis=1)
        seconds = evaluation.costs.groupby("method")[CPU_SECONDS].mean()
        return table.assign(verdict=self.verdicts, cpu_seconds=seconds).rename_axis("prior")

    def plot(self, axes: Sequence[Axes] | None = None) -> Sequence[Axes]:
        """A panel a measure, with each prior's paired difference from the first and its 95% interval."""
        from citezoo.evaluation.comparison.plots import title
        from citezoo.evaluation.style import ACCENT, GREY, panels

        measures, rows = self._measures, range(len(self.table))
        if axes is None:
            axes = panels(len(measures), (2.2 + 2.3 * len(measures), 1.0 + 0.32 * len(rows)))
        if len(axes) != len(measures):
            raise ValueError(f"Give {len(measures)} axes, for {', '.join(measures)}.")
        for ax, measure in zip(axes, measures, strict=True):
            gains = self._gains(measure)
            ax.axvline(0, color=GREY, linewidth=0.8)
            ax.hlines(rows, gains["low"], gains["high"], ACCENT)
            ax.scatter(gains["difference"], rows, color=ACCENT)
            ax.set(xlabel=f"gain in {title(measure)}", ylim=(len(rows) - 0.5, -0.5))
            ax.locator_params(axis="x", nbins=4)
        axes[0].set_yticks(rows, [f"{name} ({x})" for name, x in self.verdicts.items()], parse_math=False)
        return axes

    @property
    def _measures(self) -> list[str]:
        wanted = "log_likelihood", "npmi", f"recall@{self.evaluation.design.k[0]}"
        return [measure for measure in wanted if measure in self.evaluation.measures]

    def _gains(self, measure: str) -> pd.DataFrame:
        compared = self.evaluation.compare(measure, against=self.verdicts.index[0]).set_index("method")
        return (
            compared[["difference", "low", "high"]].astype(float).reindex(self.verdicts.index, fill_value=0.0)
        )

    def __repr__(self) -> str:
        return f"{self._heading()}\n{self.table.to_string(float_format=show_number)}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self._heading())}</p>{self.table.to_html(float_format=show_number)}"

    def _heading(self) -> str:
        return f"Priors compared on {len(self.evaluation.corpus):,} documents: {self.evaluation.design}"


class _JudgedCell(Cell):
    """Adds the fit's verdict to its measures."""

    def key(self, corpus: Corpus) -> str:
        return f"{super().key(corpus)}-judged"

    def _describe(self, label: str, split: Split, posterior: Posterior) -> Iterator[pd.DataFrame]:
        yield from super()._describe(label, split, posterior)
        yield measured(label, VERDICT + diagnose(posterior).verdict, [1])
