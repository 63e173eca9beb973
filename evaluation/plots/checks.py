"""Plots of a predictive check. The real documents are a dark line, and their replicates pale ones."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter, StrMethodFormatter
from numpy.typing import NDArray

from citezoo.evaluation.predictive import Check
from citezoo.evaluation.style import ACCENT, INK, axes


def variety(check: Check, ax: Axes | None = None) -> Axes:
    """How many different words, or cited documents, each document holds."""
    ax, counts = axes(ax), np.vstack([check.observed.distinct, check.distinct])
    steps = np.unique(np.geomspace(counts.min(), counts.max(), 80).round())
    _compare(steps, (counts[:, :, None] <= steps).mean(axis=1), ax)
    ax.set(
        xlabel=f"different {check.noun} in a document",
        ylabel="documents with at most so many",
        ylim=(0, 1.02),
    )
    ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
    ax.legend(loc="lower right", frameon=False, fontsize=8)
    return ax


def spread(check: Check, ax: Axes | None = None) -> Axes:
    """In how many documents each word, or cited document, stands."""
    ax, counts = axes(ax), np.vstack([check.observed.spread, check.spread])
    at_least = np.cumsum(counts[:, ::-1], axis=1)[:, ::-1]
    steps = np.unique(np.geomspace(1, np.flatnonzero(counts.any(axis=0))[-1], 80).round().astype(int))
    _compare(steps, np.where(at_least > 0, at_least, np.nan)[:, steps], ax)
    ax.set(xlabel="documents of the sample", ylabel=f"{check.noun} in at least so many", yscale="log")
    ax.yaxis.set(major_formatter=StrMethodFormatter("{x:,g}"), minor_locator=NullLocator())
    ax.legend(loc="lower left", frameon=False, fontsize=8)
    return ax


def _compare(steps: NDArray, curves: NDArray, ax: Axes) -> None:
    """The first curve is the real one."""
    style = "-" if len(steps) > 1 else "o"
    ax.plot(steps, curves[0], style, color=INK, lw=1.5, zorder=3, label="observed")
    ax.plot(steps, curves[1:].T, style, color=ACCENT, lw=0.8, alpha=0.3)[0].set_label("replicated")
    ax.set_xscale("log")
    ticks = LogLocator(subs=(1, 2, 5) if steps[-1] < 300 * steps[0] else (1,))
    ax.xaxis.set(
        major_locator=ticks, major_formatter=StrMethodFormatter("{x:,g}"), minor_locator=NullLocator()
    )
