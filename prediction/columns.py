"""From features to the inputs of the network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from citezoo.prediction.features import FEATURES, Feature
from citezoo.prediction.store import Weights
from citezoo.prediction.vectors import ratio
from citezoo.prediction.view import View

# For a spot, these features are computed again within each radius. The numbers are their first weights.
AT_SPOT = {
    3: {
        "bm25": 1,
        "title_in_text": 0,
        "title_phrases_in_text": 0,
        "context_bm25": 1,
        "word_cues": 0,
        "close_word_coverage": 0,
        "best_close_word": 1,
        "phrase_bm25": 1,
        "best_phrase": 0,
        "mentioned_with_references": 1,
    },
    10: {
        "tfidf": 3,
        "bm25": 1,
        "opening_tfidf": 0,
        "title_in_text": 1,
        "title_phrases_in_text": 0,
        "cited_by_similar": 0,
        "context_bm25": 3,
        "context_coverage": 0,
        "closest_context": 0,
        "word_cues": 0,
        "phrase_bm25": 1,
        "closest_phrasing": 0,
        "phrase_cues": 0,
        "topic_overlap": 0,
        "link_topic_probability": 0,
    },
    40: {
        "tfidf": 1,
        "title_in_text": 0,
        "context_bm25": 1,
        "phrase_bm25": 0,
        "link_topic_probability": 0,
        "mentioned_with_references": 0,
        "co_citation": 0,
    },
}
WHOLE_TEXT_AT_SPOT = 0.4
"""How much of its first weight a feature of the whole query keeps."""


@dataclass(frozen=True)
class Column:
    name: str
    feature: Feature
    prior: float
    radius: int | None = None
    """How many words on each side of the spot it reads. None is the whole query."""


def choose_columns(holds: frozenset[str], without: Sequence[str], for_spots: bool) -> list[Column]:
    """The features that the corpus has the evidence for, less some groups."""
    share = WHOLE_TEXT_AT_SPOT if for_spots else 1
    columns = [Column(name, feature, share * feature.prior) for name, feature in FEATURES.items()]
    for radius, priors in AT_SPOT.items() if for_spots else ():
        columns += [
            Column(f"{name}@{radius}", FEATURES[name], prior, radius) for name, prior in priors.items()
        ]
    return [each for each in columns if each.feature.needs <= holds and each.feature.group not in without]


def window(view: View, spot: int, radius: int) -> View:
    """The query, with only the words and the citations that stand near a spot."""
    cited, positions = view.query.mentions.T
    near = replace(view.query, cites=np.unique(cited[np.abs(positions - spot) <= radius]))
    return View(near, view.around(spot, radius).text, view.scope)


def measure(columns: Sequence[Column], view: View, spot: int | None) -> NDArray[np.float32]:
    """Features × documents, with 0 for those that are no candidates."""
    values = np.empty((len(columns), len(view.library)), np.float32)
    views = {radius: window(view, spot, radius) for radius in AT_SPOT if spot is not None}
    for row, column in zip(values, columns, strict=True):
        row[:] = column.feature.compute(views[column.radius] if column.radius else view)
    values *= view.candidates
    return values


def starting_scores(columns: Sequence[Column], values: NDArray, highest: NDArray) -> NDArray[np.float32]:
    """A fixed blend of the features, each as a share of its highest value for the query."""
    priors = np.array([column.prior for column in columns], np.float32)
    return ratio(priors, highest + (highest == 0)) @ values


def encode(values: NDArray, highest: NDArray, typical: NDArray) -> NDArray[np.float32]:
    """Each feature of the last axis twice: on a log scale, and against the query's best candidate."""
    return np.concatenate([np.log(values + typical), np.sqrt(ratio(values, highest))], axis=-1)


def standardise(scaling: Weights, encoded: NDArray) -> NDArray[np.float32]:
    encoded -= scaling["centre"]
    encoded *= scaling["gain"]
    return encoded
