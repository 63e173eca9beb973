"""The feature library, one module for each kind of evidence."""

from citezoo.prediction.features import authors, citers, contexts, graph, metadata, text, titles, topics
from citezoo.prediction.features.feature import FEATURES, Feature

__all__ = [
    "FEATURES",
    "Feature",
    "authors",
    "citers",
    "contexts",
    "graph",
    "metadata",
    "text",
    "titles",
    "topics",
]
