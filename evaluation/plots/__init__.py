"""Every plot of a posterior. Each draws on the axes that it is given, or on new ones, and returns them."""

from citezoo.evaluation.plots.chains import ess, progress, r_hat, ranks, trace
from citezoo.evaluation.plots.checks import spread, variety
from citezoo.evaluation.plots.graph import citation_graph
from citezoo.evaluation.plots.references import influence
from citezoo.evaluation.plots.topics import shares, stability, topic_links, words

__all__ = [
    "citation_graph",
    "ess",
    "influence",
    "progress",
    "r_hat",
    "ranks",
    "shares",
    "spread",
    "stability",
    "topic_links",
    "trace",
    "variety",
    "words",
]
