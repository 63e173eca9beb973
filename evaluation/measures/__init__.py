"""Measures of a fitted model or a ranker, and the intervals and tests that go with them."""

from citezoo.evaluation.measures.coherence import coherence, label_nmi, topic_coherence
from citezoo.evaluation.measures.likelihood import HeldOut, completion, completion_of_topics, kataria
from citezoo.evaluation.measures.ranking import Ranks, rank_cases, rank_scores
from citezoo.evaluation.measures.uncertainty import Estimate, estimate

__all__ = [
    "Estimate",
    "HeldOut",
    "Ranks",
    "coherence",
    "completion",
    "completion_of_topics",
    "estimate",
    "kataria",
    "label_nmi",
    "rank_cases",
    "rank_scores",
    "topic_coherence",
]
