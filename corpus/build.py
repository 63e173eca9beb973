"""Build a corpus from a stream of documents, holding one text at a time."""

from collections import Counter
from collections.abc import Iterable, Sized
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from citezoo.corpus.catalogue import Catalogue
from citezoo.corpus.corpus import Corpus
from citezoo.corpus.document import Document
from citezoo.corpus.linking import link
from citezoo.corpus.markers import split_markers
from citezoo.corpus.progress import wants_bar
from citezoo.corpus.recipe import Recipe
from citezoo.corpus.scan import Scanned, Scanner, is_garbled
from citezoo.corpus.selection import limit_vocabulary


@dataclass
class Reading:
    """What a reader delivers. It may add to `links`, `left_out` and `notes` while `documents` is consumed."""

    documents: Iterable[Document] = ()
    total: int | None = None
    """How many documents to expect, for the progress bar."""
    links: list[tuple[str, str]] = field(default_factory=list)
    """(citing, cited) pairs that are kept apart from the documents."""
    dropped: set[str] = field(default_factory=set)
    """The ids of documents that the reader left out."""
    left_out: Counter[str] = field(default_factory=Counter)
    notes: dict[str, str] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)
    """Options of the recipe that suit this format."""


def build(reading: Reading, recipe: Recipe, progress: bool | None = None) -> Corpus:
    """Tokenize the documents, resolve their references, and apply the frequency limits."""
    scanner = Scanner(recipe)
    documents, scans = _scan_all(reading, scanner, progress)
    if not documents:
        raise ValueError(f"{reading.notes.get('source', 'the source')} holds no documents")
    links, mentions = _link_all(reading, documents, scans)
    words = np.frombuffer(b"".join(scan.words for scan in scans), np.int32)
    offsets = np.cumsum([0, *(len(scan.words) // 4 for scan in scans)])
    vocabulary = tuple(scanner.vocabulary)
    del scans, scanner
    corpus = Corpus(
        ids=tuple(str(document.id) for document in documents),
        vocabulary=vocabulary,
        words=words,
        offsets=offsets,
        links=np.array(links, np.int32),
        mentions=np.array(mentions, np.int32),
        titles=tuple(document.title for document in documents),
        authors=tuple(tuple(document.authors) for document in documents),
        years=tuple(document.year for document in documents),
        venues=tuple(document.venue for document in documents),
        labels=tuple(document.label for document in documents),
        dois=tuple(document.doi for document in documents),
        recipe=replace(recipe, min_documents=recipe.min_documents or _min_documents(len(documents))),
        left_out=reading.left_out,
        notes=reading.notes,
    )
    return limit_vocabulary(corpus)


def _min_documents(documents: int) -> int:
    """A word in a single document ties nothing together, but a tiny corpus has few others."""
    return 1 if documents < 100 else 2 if documents < 5000 else 5


def _scan_all(reading: Reading, scanner: Scanner, progress: bool | None) -> tuple[list, list[Scanned]]:
    documents: dict[str, Document] = {}
    scans = []
    total = len(reading.documents) if isinstance(reading.documents, Sized) else reading.total
    hidden = not wants_bar(progress)
    with tqdm(
        reading.documents, "Reading", total, leave=False, unit=" documents", delay=1, disable=hidden
    ) as bar:
        for document in bar:
            where = document.where or f"document {len(documents) + 1}"
            if document.id is None:
                raise ValueError(f"{where}: the id is missing")
            if document.id in documents:
                first = documents[document.id].where
                raise ValueError(f"{where}: duplicate id {document.id!r}, first used at {first}")
            if is_garbled(document):
                reading.left_out["garbled texts"] += 1
                pieces = document.pieces or split_markers(document.text or "")
                marked = [piece for piece in pieces if not isinstance(piece, str)]
                document = replace(document, text=None, pieces=marked)
            scans.append(scanner.scan(document))
            documents[document.id] = replace(
                document, text=None, pieces=None, reference_list=None, where=where
            )
    return list(documents.values()), scans


def _link_all(reading: Reading, documents: list[Document], scans: list[Scanned]) -> tuple[list, list]:
    catalogue, left_out = Catalogue(documents), reading.left_out
    separate = _separate_links(reading, catalogue)
    links: list[tuple[int, int]] = []
    mentions: list[tuple[int, int]] = []
    for row, (document, scanned) in enumerate(zip(documents, scans, strict=True)):
        if row in separate:
            document = replace(document, cites=(*document.cites, *separate[row]))
        linked = link(document, scanned, catalogue)
        left_out.update(linked.unresolved.values())
        left_out["duplicate links"] += linked.duplicates
        left_out["self links"] += row in linked.cites
        linked.cites.pop(row, None)
        number = {cited: len(links) + at for at, cited in enumerate(linked.cites)}
        links += [(row, cited) for cited in linked.cites]
        mentions += [(number[cited], at) for cited, at in linked.mentions if cited != row]
    return links, mentions


def _separate_links(reading: Reading, catalogue: Catalogue) -> dict[int, list[str]]:
    """What each row cites according to an edge list."""
    cites: dict[int, list[str]] = {}
    for citing, cited in reading.links:
        if citing in reading.dropped or cited in reading.dropped:
            reading.left_out["links of dropped documents"] += 1
        elif len(rows := catalogue.find(next(catalogue.parse(citing)))) == 1:
            cites.setdefault(rows[0], []).append(cited)
        else:
            reading.left_out["ambiguous references" if rows else "dangling links"] += 1
    return cites
