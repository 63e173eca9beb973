"""A picture of which references shaped a paper."""

from textwrap import shorten

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from citezoo.corpus.checks import whole_number
from citezoo.evaluation import influence as tables
from citezoo.evaluation.style import COLOURS, FAINT, INK, axes, verbatim
from citezoo.evaluation.topics import overview
from citezoo.inference import Posterior

NAMED_TOPICS, LABEL_WIDTH = 6, 48


def influence(posterior: Posterior, id: str, n: int = 12, ax: Axes | None = None) -> Axes:
    """A bar for each of the `n` strongest references, divided by the topics that it gave."""
    corpus, links = posterior.corpus, tables.links_of(posterior, id)
    shown = tables.influence(posterior, id).head(whole_number("n", n, 1))
    given = dict(zip(corpus.links[links, 1], tables.topics_given(posterior, links), strict=True))
    rows = [corpus.row(cited) for cited in shown.index]
    by_topic = np.array([given.get(row, np.zeros(posterior.topics)) for row in rows])

    ax = axes(ax, (8.0, 1.8 + 0.26 * len(rows)))
    places, left = np.arange(len(rows)), np.zeros(len(rows))
    ax.barh(places, shown["strength"], color=COLOURS[-1])
    words = overview(posterior, tables.WORDS)["words"]
    for colour, topic in zip(COLOURS[:NAMED_TOPICS], np.argsort(-by_topic.sum(axis=0)), strict=False):
        if by_topic[:, topic].sum() > 0.01:
            ax.barh(places, by_topic[:, topic], left=left, color=colour, label=f"{topic}: {words[topic]}")
            left = left + by_topic[:, topic]
    ax.hlines(places, shown["low"], shown["high"], color=INK, linewidth=0.8)

    names = [_name(posterior, row) if row in given else "(its own)" for row in rows]
    ax.set_yticks(places, names, color=INK, parse_math=False)
    ax.set(xlabel="share of its words (line: range over the chains)", ylim=(len(rows) - 0.4, -0.6))
    ax.set_title(f"What shaped {id[:LABEL_WIDTH]}", loc="left", fontsize=10, parse_math=False)
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x", color=FAINT)
    if left.any():
        verbatim(ax.legend(loc="lower right", fontsize=8, frameon=False))
    return ax


def _name(posterior: Posterior, row: int) -> str:
    id, title = posterior.corpus.ids[row], posterior.corpus.titles[row]
    name = f"{id}: {title}" if title and title != id else id
    return shorten(name, LABEL_WIDTH, placeholder="…") if " " in name[:LABEL_WIDTH] else name[:LABEL_WIDTH]
