"""A feature gives every document a value of 0 or more, for one query."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from citezoo.prediction.library import Function, once
from citezoo.prediction.view import View


@dataclass(frozen=True)
class Feature:
    compute: Callable[[View], Any]
    """Gives a vector, or one number that describes the query."""
    group: str
    reason: str
    """What a high value says of a document, in a user's words. Empty if that is no reason to cite it."""
    needs: frozenset[str]
    """What `Library.holds` must hold."""
    prior: float
    """Its weight before any training."""


FEATURES: dict[str, Feature] = {}


def feature(
    group: str, reason: str = "", needs: str = "", prior: float = 0
) -> Callable[[Function], Function]:
    """Offer a function to the default ranker. It is computed once for each view."""

    def register(function: Function) -> Function:
        compute = once(function)
        FEATURES[function.__name__] = Feature(compute, group, reason, frozenset(needs.split()), prior)
        return compute

    return register
