"""A query: a document of the corpus or a new draft, in the corpus's own word ids and rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus.document import Document
from citezoo.corpus.linking import link
from citezoo.corpus.scan import Scanner

if TYPE_CHECKING:
    from citezoo.corpus.corpus import Corpus


@dataclass(frozen=True, eq=False)
class Query:
    """What a ranker may know of a document. Positions count the tokens of `words` before them."""

    id: str | None
    row: int | None
    """Its row if it is a document of the corpus, None for a new draft."""
    words: NDArray[np.int32]
    """Its known words, in reading order."""
    cites: NDArray[np.int32]
    """The rows that it already cites."""
    mentions: NDArray[np.int32]
    """(cited row, position) pairs."""
    spots: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))
    """The position of each `[@?]`."""
    title: str | None = None
    authors: tuple[str, ...] = ()
    year: int | None = None
    venue: str | None = None
    unknown_words: tuple[str, ...] = ()
    """Its tokens outside the vocabulary, repeats included."""
    unknown_cites: tuple[str, ...] = ()
    """Its references that lead to no single document of the corpus."""


def row_query(corpus: Corpus, row: int) -> Query:
    if not 0 <= row < len(corpus):
        raise ValueError(f"the corpus has rows 0 to {len(corpus) - 1}, not {row}")
    cites, mentions = corpus.adjacency, corpus.mentions_by_document
    return Query(
        id=corpus.ids[row],
        row=int(row),
        words=corpus.words[corpus.offsets[row] : corpus.offsets[row + 1]],
        cites=cites.indices[cites.indptr[row] : cites.indptr[row + 1]].astype(np.int32),
        mentions=mentions[row],
        title=corpus.titles[row],
        authors=corpus.authors[row],
        year=corpus.years[row],
        venue=corpus.venues[row],
    )


def encode(corpus: Corpus, document: Document) -> Query:
    row = corpus.catalogue.rows.get(document.id)
    if row is None:
        if document.text is None and not (document.title or document.cites or document.pieces):
            problem = f"{document.id!r} is not in the corpus and" if document.id else "the query"
            raise ValueError(f"{document.where}{': ' * bool(document.where)}{problem} has no text")
        return _draft(corpus, document)

    stored = row_query(corpus, row)
    draft = _draft(
        corpus,
        replace(document, title=document.title or stored.title)
        if document.text
        else Document(cites=document.cites),
    )
    query = replace(stored, cites=np.union1d(stored.cites, draft.cites), unknown_cites=draft.unknown_cites)
    if not len(draft.spots):
        return query
    # Spots are places in the text that came with the query, so that text stands in for the stored one.
    return replace(
        query,
        words=draft.words,
        mentions=draft.mentions,
        spots=draft.spots,
        unknown_words=draft.unknown_words,
    )


def _draft(corpus: Corpus, document: Document) -> Query:
    scanner = Scanner(corpus.recipe)
    scanned = scanner.scan(document)
    linked = link(document, scanned, corpus.catalogue)
    whole = Query(
        id=document.id,
        row=None,
        words=np.frombuffer(scanned.words, np.int32),
        cites=np.array(sorted(linked.cites), np.int32),
        mentions=np.array(linked.mentions, np.int32).reshape(-1, 2),
        spots=np.array(linked.spots, np.int32),
        title=document.title,
        authors=tuple(document.authors),
        year=document.year,
        venue=document.venue,
        unknown_cites=tuple(linked.unresolved),
    )
    vocabulary = list(scanner.vocabulary)
    return translate(whole, vocabulary, corpus.word_ids(vocabulary))


def translate(query: Query, vocabulary: Sequence[str], number: NDArray[np.int32]) -> Query:
    """Renumber the words, dropping those whose `number` is -1, and move the positions to match."""
    words = number[query.words]
    known = words >= 0
    before = np.concatenate([[0], np.cumsum(known)]).astype(np.int32)
    return replace(
        query,
        words=words[known],
        mentions=np.column_stack([query.mentions[:, 0], before[query.mentions[:, 1]]]),
        spots=before[query.spots],
        unknown_words=tuple(vocabulary[word] for word in query.words[~known]),
    )
