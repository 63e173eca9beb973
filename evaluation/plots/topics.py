"""Plots of the topics."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.ticker import MaxNLocator, PercentFormatter

from citezoo.evaluation.style import ACCENT, FAINT, INK, axes, colour
from citezoo.evaluation.topics import top_words, topic_citations
from citezoo.inference import Posterior
from citezoo.inference.runs.alignment import MATCH
from citezoo.models.parts import require_links

SHADES = LinearSegmentedColormap.from_list("citezoo", ["white", "#9ccbe8", ACCENT, "#062a45"])
MOST_TICKS = 25


def stability(posterior: Posterior, ax: Axes | None = None) -> Axes:
    """How like each topic of the best chain its partner in every other chain is."""
    ax, topics = axes(ax), np.arange(posterior.topics)
    size = np.clip(130 / posterior.topics, 2.5, 5)
    ax.axhspan(MATCH, 1.03, color=colour(2), alpha=0.09, lw=0)
    ax.vlines(topics, posterior.similarity.min(axis=0), 1, color="#c5ccd4", lw=size / 5)
    for chain, cosines in enumerate(posterior.similarity):
        if chain != posterior.best:
            ax.plot(topics, cosines, "o", color=colour(chain), ms=size, mew=0, label=f"chain {chain}")
    ax.set(xlabel="topic", ylabel=f"cosine with chain {posterior.best}")
    ax.set(xlim=(-0.7, posterior.topics - 0.3), ylim=(0, 1.03))
    ax.xaxis.set_major_locator(_topic_ticks())
    return ax


def topic_links(posterior: Posterior, ax: Axes | None = None) -> Axes:
    """Where each topic's citations go, as shares of its row."""
    require_links(posterior.corpus)
    ax, flows = axes(ax, (5.0, 4.2)), topic_citations(posterior).to_numpy()
    shares = flows / np.maximum(flows.sum(axis=1, keepdims=True), 1e-30)
    image = ax.imshow(shares, SHADES, PowerNorm(0.6, vmin=0), aspect="auto", interpolation="none")
    bar = ax.figure.colorbar(image, ax=ax, format=PercentFormatter(1, 0), fraction=0.04, pad=0.03)
    bar.ax.spines[:].set_visible(False)
    ax.set(xlabel="cited topic", ylabel="citing topic")
    ax.xaxis.set_major_locator(_topic_ticks())
    ax.yaxis.set_major_locator(_topic_ticks(MOST_TICKS // 2))
    return ax


def words(posterior: Posterior, topic: int, n: int = 10, ax: Axes | None = None) -> Axes:
    """One topic's likeliest words."""
    if topic not in range(posterior.topics):
        raise ValueError(f"The topics run from 0 to {posterior.topics - 1}, so there is no {topic!r}.")
    top = top_words(posterior, n).loc[topic]
    ax = axes(ax, (4.0, 0.9 + 0.22 * len(top)))
    ax.barh(top.index, top["probability"], color=ACCENT)
    ax.set_yticks(top.index, top["word"], color=INK, parse_math=False)
    ax.set(xlabel="probability", ylim=(len(top) + 0.6, 0.4), title=f"Topic {topic}")
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x", color=FAINT)
    return ax


def shares(posterior: Posterior, ax: Axes | None = None) -> Axes:
    """Each topic's share of the tokens. The bars of topics that some chain did not find are grey."""
    ax = axes(ax)
    ax.bar(
        range(posterior.topics), posterior.shares, color=np.where(posterior.stability == 1, ACCENT, "#b8c0c9")
    )
    ax.set(xlabel="topic", ylabel="share of the tokens", xlim=(-0.7, posterior.topics - 0.3))
    ax.xaxis.set_major_locator(_topic_ticks())
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    return ax


def _topic_ticks(most: int = MOST_TICKS) -> MaxNLocator:
    return MaxNLocator(most // 2, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
