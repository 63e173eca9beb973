"""Priors, as plain data."""

from collections.abc import Mapping
from typing import Any

Priors = Mapping[str, Any]

DEFAULT_PRIORS: Priors = {"doc_topics": 0.1, "topic_words": 0.01, "topic_links": 0.01}
OTHER_TABLES = 0.1
