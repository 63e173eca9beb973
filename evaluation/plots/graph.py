"""The citation graph, coloured by topic."""

import matplotlib as mpl
import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from citezoo.corpus.checks import whole_number
from citezoo.evaluation.style import axes, verbatim
from citezoo.evaluation.topics import overview
from citezoo.inference import DOC_TOPICS, Posterior
from citezoo.models.parts import require_links

# The dark half of tab20 and then its pale half, without the greys, which stand for all other topics.
PALETTE = [mpl.colormaps["tab20"](n) for n in (*range(0, 20, 2), *range(1, 20, 2)) if n not in (14, 15)]
OTHER = "#c5ccd4"


def citation_graph(posterior: Posterior, documents: int = 400, ax: Axes | None = None) -> Axes:
    """A connected core of the best-linked `documents`. Colour is the main topic, and area citations."""
    corpus = posterior.corpus
    require_links(corpus)
    graph = _core(corpus.links, whole_number("documents", documents, 2))
    rows, place = (
        list(graph),
        nx.forceatlas2_layout(graph, max_iter=150, gravity=0.05, strong_gravity=True, seed=0),
    )
    main = posterior.table(DOC_TOPICS)[rows].argmax(axis=1)
    shown, counts = np.unique(main, return_counts=True)
    colours = dict(
        zip(np.sort(shown[np.argsort(-counts, kind="stable")[: len(PALETTE)]]), PALETTE, strict=False)
    )
    cited = corpus.citation_counts[rows]

    ax = axes(ax, (9.0, 6.0))
    edges = [(place[citing], place[target]) for citing, target in graph.edges]
    ax.add_collection(LineCollection(edges, colors="#9aa5b1", linewidths=0.35, alpha=0.5, zorder=1))
    x, y = np.transpose([place[row] for row in rows])
    shades = [colours.get(topic, OTHER) for topic in main]
    ax.scatter(
        x, y, 14 + 220 * cited / cited.max(), color=shades, edgecolors="white", linewidths=0.5, zorder=2
    )
    _name_topics(posterior, colours, ax)
    ax.set_axis_off()
    return ax


def _core(links: NDArray, size: int) -> nx.Graph:
    """Grown from the best-linked document by its best-linked neighbours, so that it stays connected."""
    graph = nx.Graph(links.tolist())
    reached = {max(max(nx.connected_components(graph), key=len), key=graph.degree)}
    chosen: set[int] = set()
    while len(chosen) < size and (frontier := reached - chosen):
        chosen.add(best := max(frontier, key=graph.degree))
        reached.update(graph[best])
    return nx.Graph(graph.subgraph(chosen))


def _name_topics(posterior: Posterior, colours: dict, ax: Axes) -> None:
    words = overview(posterior, 3).get("words", {})
    dots = [Line2D([], [], marker="o", ls="", color=shade, mew=0) for shade in colours.values()]
    labels = [f"{topic}  {words.get(topic, '')}" for topic in colours]
    legend = ax.legend(dots, labels, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8)
    verbatim(legend)
