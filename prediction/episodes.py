"""Training questions, made by hiding links of the corpus from the documents that make them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Query
from citezoo.prediction.library import Library
from citezoo.prediction.view import Scope, Text, View

# How often a training question is of each kind.
NO_REFERENCES_LEFT = 0.1  # of known documents. The others each lose one link, and then a share of the rest.
HIDDEN_SHARE = 0.15
WITH_REFERENCES, REFERENCES_ONLY = 0.15, 0.15  # of drafts, and of those
LEFT_BLANK, OPENING_ONLY = 0.1, 0.12  # of drafts
AS_OF_ITS_YEAR = 0.7  # of drafts from the later half of the corpus
KNOWN_AT_SPOT, PASSAGE_ONLY, CITING_AT_SPOT = 0.2, 0.35, 0.3

OPENING_LENGTHS = 5, 10, 25, 50, 100, 150
PASSAGE_RADII = 4, 40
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
    """Ask what is cited at some places of some documents."""
    corpus = library.corpus
    mentioning = rng.permutation(np.unique(corpus.links[corpus.mentions[:, 0], 0]))
    return islice(
        chain.from_iterable(_spots_of(corpus.query(row), library, rng) for row in mentioning), count
    )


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
    known = rng.integers(max(len(kept), 1)) if rng.random() < WITH_REFERENCES else 0
    draft = _anonymous(citing_only(query, np.sort(rng.permutation(kept)[:known])), rng)
    if known and rng.random() < REFERENCES_ONLY:
        text = Text(text.library, query.words[:0])
    elif rng.random() < OPENING_ONLY and len(query.words) > (length := rng.choice(OPENING_LENGTHS)):
        text = Text(text.library, query.words[:length])
    return View(draft, text, scope)


def _spots_of(query: Query, library: Library, rng: np.random.Generator) -> Iterator[Episode]:
    """The document's other citations are all known, or none is. It comes whole, or as just one passage."""
    is_known = rng.random() < KNOWN_AT_SPOT
    scope = Scope(library, query.row) if is_known else _draft_scope(query, library, rng)
    query = citing_only(
        query if is_known else _anonymous(query, rng), query.cites[scope.live[query.cites] > 0]
    )
    whole = View(citing_only(query, query.cites[:0]), Text(library, query.words), scope)
    cited, positions = query.mentions.T
    for spot in rng.permutation(np.unique(positions))[:SPOTS_PER_DOCUMENT].tolist():
        answers = np.unique(cited[positions == spot])
        if not is_known and rng.random() < PASSAGE_ONLY:
            radius = int(rng.integers(*PASSAGE_RADII))
            passage = whole.around(spot, radius)
            bare = _anonymous(whole.query, rng, left_blank=0.5)
            yield Episode(View(bare, passage.text, scope), answers, min(spot, radius))
        elif is_known or rng.random() < CITING_AT_SPOT:
            answers = rng.permutation(answers)[: rng.integers(len(answers)) + 1]
            others = citing_only(query, np.setdiff1d(query.cites, answers))
            yield Episode(View(others, whole.text, scope), answers, spot)
        else:
            yield Episode(whole, answers, spot)


def _draft_scope(query: Query, library: Library, rng: np.random.Generator) -> Scope:
    """A recent document mostly sees the corpus as it was before its year, as a real draft does."""
    is_recent = query.year is not None and np.mean(library.years <= query.year) > 0.5
    return Scope(library, query.row, query.year if is_recent and rng.random() < AS_OF_ITS_YEAR else None)


def _anonymous(query: Query, rng: np.random.Generator, left_blank: float = LEFT_BLANK) -> Query:
    """A new draft, which now and then comes without some or all of its metadata."""
    blanks: dict[str, Any] = {"title": None, "authors": (), "year": None, "venue": None}
    is_bare = rng.random() < left_blank
    dropped = {name: blank for name, blank in blanks.items() if is_bare or rng.random() < LEFT_BLANK / 2}
    return replace(query, id=None, row=None, **dropped)
