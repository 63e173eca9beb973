"""Priors, as plain data."""

from collections.abc import Mapping
from typing import Any

import numpy as np

Priors = Mapping[str, Any]

DEFAULT_PRIORS: Priors = {"doc_topics": 0.1, "topic_words": 0.01, "topic_links": 0.01}
OTHER_TABLES = 0.1


def priors_to_plain(priors: Priors) -> dict[str, Any]:
    return {name: np.asarray(prior).tolist() for name, prior in priors.items()}


def priors_from_plain(plain: dict[str, Any]) -> Priors:
    return plain
