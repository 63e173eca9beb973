"""The interface of all rankers, and those that need no training."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Query
from citezoo.prediction.library import Library, Vector
from citezoo.prediction.link_probability import link_probability
from citezoo.prediction.view import View

Causes = dict[str, NDArray]
"""For each reason, how much it raised the score of each of some documents."""


class Ranker(ABC):
    """Scores every document of a corpus for a query. Higher is better.

    Queries are scored one at a time, so each gets the same answer alone and in a batch.
    """

    def __init__(self, library: Library) -> None:
        self.library = library

    @property
    def reads(self) -> frozenset[str]:
        """The kinds of evidence that it would use, whether or not the corpus has them."""
        return frozenset()

    def scores(self, queries: Iterable[Query]) -> Iterator[Vector]:
        """Yield each query's scores. The query itself and what it already cites get -inf.

        For a query with spots, a document has its best score among the spots.
        """
        for query in queries:
            view = View.of(self.library, query)
            best = np.full(len(self.library), -np.inf, np.float32)
            for spot in query.spots.tolist() or [None]:
                np.maximum(best, self.score_view(view, spot), out=best)
            yield best

    def score(self, queries: Iterable[Query]) -> NDArray[np.float32]:
        """Queries × documents. For many queries, `scores` needs less memory."""
        return np.fromiter(self.scores(queries), np.dtype((np.float32, (len(self.library),))))

    def score_view(self, view: View, spot: int | None = None) -> Vector:
        """The scores for a whole query, or for one position in its text."""
        scores = self._score(view) if spot is None else self._score_spot(view, spot)
        return np.where(view.candidates > 0, scores, -np.inf).astype(np.float32)

    def causes(self, view: View, spot: int | None, rows: NDArray) -> Causes:
        """Why these documents have their scores."""
        return {}

    @abstractmethod
    def _score(self, view: View) -> NDArray: ...

    def _score_spot(self, view: View, spot: int) -> NDArray:
        return self._score(self.focus(view, spot))

    def focus(self, view: View, spot: int | None) -> View:
        """Unless a ranker knows better, a spot is a query of the words around it."""
        return view if spot is None else view.around(spot, max(self.library.corpus.radius, 1))


class Formula(Ranker):
    """Ranks by one feature."""

    def __init__(self, formula: Callable[[View], NDArray], reason: str, library: Library) -> None:
        super().__init__(library)
        self.formula, self.reason = formula, reason

    def _score(self, view: View) -> NDArray:
        return self.formula(view)

    def causes(self, view: View, spot: int | None, rows: NDArray) -> Causes:
        return {self.reason: self.score_view(view, spot)[rows]}


class LinkProbability(Ranker):
    """Ranks by the fitted model's own probability of a link."""

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._scorer = link_probability(library.posterior)

    def _score(self, view: View) -> NDArray:
        return self._scorer(replace(view.query, words=view.text.words))
