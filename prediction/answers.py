"""A query's best documents, each with its reason, and what the user should know about the list."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Query
from citezoo.prediction.ranker import Ranker
from citezoo.prediction.reasons import explain
from citezoo.prediction.vectors import top_rows
from citezoo.prediction.view import View

SHOWN_AROUND_SPOT = 5
NOTHING_KNOWN = "It has no word and no reference that the corpus knows, so nothing is recommended."
NOTHING_LEFT = "It already cites every other document."
NO_SIGNAL = "This ranker finds nothing to go on, so nothing is recommended."


@dataclass(frozen=True)
class Ranking:
    """Documents for a whole query or for one spot, best first."""

    rows: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    scores: NDArray[np.float32] = field(default_factory=lambda: np.empty(0, np.float32))
    reasons: list[str] = field(default_factory=list)
    context: str | None = None
    """The known words around the spot."""


@dataclass(frozen=True)
class Answer:
    query: Query
    ranking: Ranking = field(default_factory=Ranking)
    """For a query with spots, this merges theirs."""
    spots: tuple[Ranking, ...] = ()
    message: str | None = None
    """Why the ranking is empty."""


def answer(ranker: Ranker, query: Query, top: int, with_reasons: bool = True) -> Answer:
    view = View.of(ranker.library, query)
    if not (len(query.words) or len(query.cites) or view.cited_by.any()):
        return Answer(query, message=NOTHING_KNOWN)
    if not view.candidates.any():
        return Answer(query, message=NOTHING_LEFT)

    def rank(spot: int | None) -> Ranking:
        scores = ranker.score_view(view, spot)
        if not scores[view.candidates > 0].any():
            scores[:] = -np.inf
        rows = top_rows(scores, top)
        reasons = explain(ranker, view, spot, rows) if with_reasons else [""] * len(rows)
        return Ranking(rows, scores[rows], reasons, None if spot is None else _context(view, spot))

    spots = tuple(map(rank, query.spots.tolist()))
    ranking = _merged(spots, top) if spots else rank(None)
    return Answer(query, ranking, spots, None if len(ranking.rows) else NO_SIGNAL)


def _context(view: View, spot: int) -> str:
    vocabulary, words = view.library.corpus.vocabulary, view.query.words
    before, after = words[:spot][-SHOWN_AROUND_SPOT:], words[spot:][:SHOWN_AROUND_SPOT]
    return " ".join([*(vocabulary[word] for word in before), "[@?]", *(vocabulary[word] for word in after)])


def _merged(spots: tuple[Ranking, ...], top: int) -> Ranking:
    """Each document at its best score."""
    rows, scores = (np.concatenate([getattr(spot, part) for spot in spots]) for part in ("rows", "scores"))
    reasons = [reason for spot in spots for reason in spot.reasons]
    order = np.lexsort((rows, -scores))
    best = order[np.sort(np.unique(rows[order], return_index=True)[1])][:top]
    return Ranking(rows[best], scores[best], [reasons[at] for at in best])


def notes(ranker: Ranker, query: Query) -> Iterator[str]:
    """What the ranker would have used, had the corpus or the query held it."""
    holds = ranker.library.holds
    if absent := sorted(ranker.reads - holds):
        yield f"The corpus has no {' or '.join(absent)}, so those features are off."
    if "authors" in ranker.reads & holds and not query.authors:
        yield "A query has no authors, so the author features are off for it."
    if "years" in ranker.reads & holds and query.year is None:
        yield "A query has no year, so it is taken to be newer than the corpus."
