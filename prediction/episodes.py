"""Training questions, made by hiding links of the corpus from the documents that make them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Query
from citezoo.prediction.library import Library
from citezoo.prediction.view import Scope, Text, View

# How often a training question is of each kind.
NO_REFERENCES_LEFT, DRAFT_WITH_REFERENCES, LEFT_BLANK, ABSTRACT_ONLY = 0.1, 0.15, 0.1, 0.12
HIDDEN_SHARE = 0.15
RECENT_QUANTILE, AS_OF_ITS_YEAR = 0.5, 0.7
ABSTRACT_LENGTHS = 10, 150
SPOTS_PER_DOCUMENT = 4


@dataclass(frozen=True)
class Episode:
    view: View
    answers: NDArray
    """The rows to find."""
    spot: int | None = None


def document_episodes(library: Library, count: int, rng: np.random.Generator) -> Iterator[Episode]:
    """Ask about each of some documents twice: as it stands in the corpus, and as a new draft."""
    citing = np.unique(library.link_ends[0])
    for row in rng.permutation(citing)[: count // 2]:
        query = library.corpus.query(row)
        text = Text(library, query.words)
        for view in (_as_known(query, text, rng), _as_draft(query, text, rng)):
            answers = query.cites[view.candidates[query.cites] > 0]
            if len(answers):
                yield Episode(view, answers)


def spot_episodes(library: Library, count: int, rng: np.random.Generator) -> Iterator[Episode]:
    """Ask what is cited at some places. The rest of the document's citations are known, or none is."""
    corpus = library.corpus
    for row in rng.permutation(np.unique(corpus.links[corpus.mentions[:, 0], 0])):
        query = corpus.query(row)
        cited, positions = query.mentions.T
        spots = rng.permutation(np.unique(positions))[:SPOTS_PER_DOCUMENT]
        view = _for_spots(query, spots, library, rng)
        for spot in spots.tolist():
            answers = np.unique(cited[(positions == spot) & (view.candidates[cited] > 0)])
            if len(answers):
                yield Episode(view, answers, spot)
                count -= 1
        if count <= 0:
            return


def citing_only(query: Query, kept: NDArray) -> Query:
    """The query with only these of its references, and only their mentions."""
    return replace(query, cites=kept, mentions=query.mentions[np.isin(query.mentions[:, 0], kept)])


def _as_known(query: Query, text: Text, rng: np.random.Generator) -> View:
    hidden = 1 + rng.binomial(len(query.cites) - 1, 1 if rng.random() < NO_REFERENCES_LEFT else HIDDEN_SHARE)
    kept = np.sort(rng.permutation(query.cites)[hidden:])
    return View(citing_only(query, kept), text, Scope(text.library, query.row))


def _as_draft(query: Query, text: Text, rng: np.random.Generator) -> View:
    scope = _draft_scope(query, text.library, rng)
    kept = query.cites[scope.live[query.cites] > 0]
    known = rng.integers(max(len(kept), 1)) if rng.random() < DRAFT_WITH_REFERENCES else 0
    draft = _anonymous(citing_only(query, np.sort(rng.permutation(kept)[:known])), rng)
    if rng.random() < ABSTRACT_ONLY and len(query.words) > (length := rng.integers(*ABSTRACT_LENGTHS)):
        text = Text(text.library, query.words[:length])
    return View(draft, text, scope)


def _for_spots(query: Query, spots: NDArray, library: Library, rng: np.random.Generator) -> View:
    cited, positions = query.mentions.T
    kept = np.setdiff1d(query.cites, cited[np.isin(positions, spots)])
    text = Text(library, query.words)
    if rng.random() < 0.25:
        return View(citing_only(query, kept), text, Scope(library, query.row))
    scope = _draft_scope(query, library, rng)
    kept = kept[(scope.live[kept] > 0) & (rng.random() < 0.3)]
    return View(_anonymous(citing_only(query, kept), rng), text, scope)


def _draft_scope(query: Query, library: Library, rng: np.random.Generator) -> Scope:
    """A recent document mostly sees the corpus as it was before its year, as a real draft does."""
    is_recent = query.year is not None and np.mean(library.years <= query.year) > RECENT_QUANTILE
    return Scope(library, query.row, query.year if is_recent and rng.random() < AS_OF_ITS_YEAR else None)


def _anonymous(query: Query, rng: np.random.Generator) -> Query:
    """A new draft, which now and then comes without some or all of its metadata."""
    blanks = {"title": None, "authors": (), "year": None, "venue": None}
    is_bare = rng.random() < LEFT_BLANK
    dropped = {name: blank for name, blank in blanks.items() if is_bare or rng.random() < LEFT_BLANK / 2}
    return replace(query, id=None, row=None, **dropped)
