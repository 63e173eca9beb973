"""Kernels and engines that are read off a model, and the posterior that they give."""

from citezoo.inference.kernel import CollapsedGibbs
from citezoo.inference.results.posterior import Posterior
from citezoo.inference.sampling import sample
from citezoo.inference.structure import DOC_TOPICS, TOPIC_LINKS, TOPIC_WORDS, UnsupportedModelError

__all__ = [
    "DOC_TOPICS",
    "TOPIC_LINKS",
    "TOPIC_WORDS",
    "CollapsedGibbs",
    "Posterior",
    "UnsupportedModelError",
    "sample",
]
