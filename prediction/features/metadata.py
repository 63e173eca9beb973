"""Years and venues."""

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus.names import fold
from citezoo.prediction.features.citers import similar
from citezoo.prediction.features.feature import feature
from citezoo.prediction.library import Library, Vector, once
from citezoo.prediction.view import View

HALF_LIFE = 1.5  # years
CURRENT = "much cited at the time"


@once
def latest_year(view: View) -> float:
    return float(np.nanmax(view.library.years, where=view.scope.live > 0, initial=0))


@once
def ages(view: View) -> Vector:
    """Years from each document to the query, or NaN.

    A query with no year, or one far past the corpus, is taken to follow right after it.
    """
    return min(view.query.year or np.inf, latest_year(view) + 1) - view.library.years


@feature("years", "its year", needs="years")
def years_before(view: View) -> Vector:
    return np.fmax(ages(view), 0)


@feature("years", "its year", needs="years", prior=-3)
def is_later(view: View) -> NDArray:
    return ages(view) < 0


@feature("years", "its year", needs="years")
def closeness_in_time(view: View) -> Vector:
    return np.fmax(np.exp2(-np.abs(ages(view)) / HALF_LIFE), 0)


@feature("years", needs="years")
def years_on_record(view: View) -> Vector:
    """For how long each document could be cited."""
    return np.fmax(latest_year(view) + 1 - view.library.years, 0)


@feature("years", needs="years")
def query_has_year(view: View) -> bool:
    return view.query.year is not None


@feature("years", needs="years")
def years_since_query(view: View) -> float:
    return max(latest_year(view) + 1 - (view.query.year or np.inf), 0)


@feature("years", CURRENT, needs="years links", prior=0.5)
def recent_citations(view: View) -> Vector:
    return view.scope.over_citers(closeness_in_time(view))


@feature("years", "cited by similar documents", needs="years links")
def cited_by_recent_similar(view: View) -> Vector:
    return view.scope.over_citers(closeness_in_time(view) * similar(view, 150))


@once
def venues(library: Library) -> tuple[dict[str, int], NDArray[np.intp]]:
    """A number for each venue, 0 for none, and each document's number."""
    numbers = {"": 0}
    each = [numbers.setdefault(fold(venue or ""), len(numbers)) for venue in library.corpus.venues]
    return numbers, np.array(each)


def over_venue(library: Library, values: NDArray) -> Vector:
    """For each document, the sum of `values` over its venue."""
    venue = venues(library)[1]
    return (np.bincount(venue, values)[venue] * (venue > 0)).astype(np.float32)


@feature("venues", "same venue", needs="venues")
def same_venue(view: View) -> NDArray:
    numbers, venue = venues(view.library)
    return venue == (numbers.get(fold(view.query.venue or "")) or -1)


@feature("venues", "its venue is often cited", needs="venues links")
def venue_impact(view: View) -> Vector:
    return over_venue(view.library, view.scope.citations) / (over_venue(view.library, view.scope.live) + 5)
