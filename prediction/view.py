"""The corpus as one query sees it.

A query's own links never count as part of the graph. Its references reach a feature only through
`query.cites`, so dropping one from there hides it from every feature, with nothing rebuilt or refitted.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Query
from citezoo.prediction.library import Library, Vector
from citezoo.prediction.vectors import sum_by


@dataclass(eq=False)
class Text:
    """Some words, with all that has been worked out from them alone."""

    library: Library
    words: NDArray[np.int32]
    cache: dict[tuple, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, library: Library, row: int) -> Self:
        """The text of a document of the corpus."""
        return cls(library, library.corpus.words[slice(*library.corpus.offsets[row : row + 2])])

    @cached_property
    def counts(self) -> tuple[NDArray, NDArray]:
        """The distinct words, and how often each occurs."""
        return np.unique(self.words, return_counts=True)


@dataclass(eq=False)
class Scope:
    """The part of the citation graph that counts: the links between live documents."""

    library: Library
    without: int | None = None
    """The row of the query itself."""
    before: int | None = None
    """Documents of this year and later have not been written yet."""
    cache: dict[tuple, Any] = field(default_factory=dict)

    @cached_property
    def written(self) -> Vector:
        """1 for each document that has been written, the query included."""
        return (~(self.library.years >= (self.before or np.inf))).astype(np.float32)

    @cached_property
    def live(self) -> Vector:
        """1 for each document that counts, else 0."""
        live = self.written.copy()
        if self.without is not None:
            live[self.without] = 0
        return live

    @cached_property
    def live_links(self) -> NDArray[np.float32]:
        """The same for each link."""
        citing, cited = self.library.link_ends
        return self.live[citing] * self.live[cited]

    def over_citers(self, values: NDArray) -> Vector:
        """For each document, the sum of `values` over those that cite it."""
        return self._along(self.library.link_ends, values)

    def over_references(self, values: NDArray) -> Vector:
        """For each document, the sum of `values` over those that it cites."""
        return self._along(self.library.link_ends[::-1], values)

    def over_neighbours(self, values: NDArray) -> Vector:
        return self.over_citers(values) + self.over_references(values)

    def _along(self, ends: NDArray, values: NDArray) -> Vector:
        sources, targets = ends
        return self.live * sum_by(targets, (values * self.live).take(sources), len(self.library))

    def over_links(self, values: NDArray) -> Vector:
        """For each document, the sum of `values` over the links to it."""
        return sum_by(self.library.link_ends[1], values * self.live_links, len(self.library))

    def best_link(self, values: NDArray) -> Vector:
        """For each document, the largest of `values` among the links to it."""
        best = np.zeros(len(self.library), np.float32)
        np.maximum.at(best, self.library.link_ends[1], values * self.live_links)
        return best

    @cached_property
    def citations(self) -> Vector:
        return self.over_citers(self.live)

    @cached_property
    def reference_counts(self) -> Vector:
        return self.over_references(self.live)


@dataclass(eq=False)
class View:
    """One query, and the features that have been computed for it so far."""

    query: Query
    text: Text
    scope: Scope
    cache: dict[tuple, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, library: Library, query: Query) -> Self:
        return cls(query, Text(library, query.words), Scope(library, query.row))

    @property
    def library(self) -> Library:
        return self.scope.library

    def around(self, position: int, radius: int) -> "View":
        """The same query, with only the words within `radius` of a place in its text."""
        words = self.text.words[max(position - radius, 0) : position + radius]
        return View(self.query, Text(self.library, words), self.scope)

    @cached_property
    def cites(self) -> Vector:
        """1 for each known reference."""
        return self.marking(self.query.cites)

    @cached_property
    def cited_by(self) -> Vector:
        """1 for each document that cites the query. Nothing cites a draft."""
        citers, row = self.library.citers, self.query.row
        rows = citers.indices[:0] if row is None else citers.indices[slice(*citers.indptr[row : row + 2])]
        return self.marking(rows)

    @cached_property
    def candidates(self) -> Vector:
        """1 for each document that may be recommended."""
        return self.scope.live - self.cites

    def marking(self, rows: NDArray) -> Vector:
        marks = np.zeros(len(self.library), np.float32)
        marks[rows] = self.scope.live[rows]
        return marks
