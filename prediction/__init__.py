"""Rankers of citations, and the features that they share."""

from citezoo.prediction.library import Library
from citezoo.prediction.link_probability import has_link_probability
from citezoo.prediction.logistic import LOGIT_FEATURES, WSIC_FEATURES
from citezoo.prediction.ranker import Ranker
from citezoo.prediction.recommender import NoRecommendationWarning
from citezoo.prediction.registry import RANKERS, make_ranker

__all__ = [
    "LOGIT_FEATURES",
    "RANKERS",
    "WSIC_FEATURES",
    "Library",
    "NoRecommendationWarning",
    "Ranker",
    "has_link_probability",
    "make_ranker",
]
