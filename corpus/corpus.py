"""The corpus: tokens, links, mentions and metadata, as flat arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus.contexts import NO_LINK, Contexts, Tokens, deal_contexts


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Documents that cite each other. Everything refers to a document by its row, 0 to D - 1."""

    ids: tuple[str, ...]
    vocabulary: tuple[str, ...]
    words: NDArray[np.int32]
    """Every token's index in `vocabulary`, in reading order, one document after another."""
    offsets: NDArray[np.int64]
    """Document d is `words[offsets[d]:offsets[d + 1]]`."""
    links: NDArray[np.int32]
    """(citing, cited) rows, with no duplicates and no self-links."""
    mentions: NDArray[np.int32]
    """(link, position) rows: the link is mentioned after `position` tokens of the citing document."""
    titles: tuple[str | None, ...]
    authors: tuple[tuple[str, ...], ...]
    years: tuple[int | None, ...]
    venues: tuple[str | None, ...]
    labels: tuple[str | None, ...]
    radius: int = 10
    """How many kept tokens on each side of a mention make its context."""

    @classmethod
    def from_tokens(
        cls,
        tokens: Iterable[Sequence[str]],
        links: Iterable[tuple[int, int]] = (),
        *,
        mentions: Iterable[tuple[int, int, int]] = (),
        ids: Sequence[str] | None = None,
        titles: Sequence[str | None] | None = None,
        authors: Sequence[Sequence[str]] | None = None,
        years: Sequence[int | None] | None = None,
        venues: Sequence[str | None] | None = None,
        labels: Sequence[str | None] | None = None,
        radius: int = 10,
    ) -> "Corpus":
        """Build a corpus from tokens kept as given, (citing, cited) links and (citing, cited, position) mentions."""
        index: dict[str, int] = {}
        rows = [[index.setdefault(token, len(index)) for token in document] for document in tokens]
        number = {link: row for row, link in enumerate(dict.fromkeys(map(tuple, links)))}
        missing = [None] * len(rows)
        return cls(
            ids=tuple(ids or map(str, range(len(rows)))),
            vocabulary=tuple(index),
            words=np.array([word for row in rows for word in row], np.int32),
            offsets=np.cumsum([0, *map(len, rows)]),
            links=np.array(list(number), np.int32).reshape(-1, 2),
            mentions=np.array([(number[a, b], at) for a, b, at in mentions], np.int32).reshape(-1, 2),
            titles=tuple(titles or missing),
            authors=tuple(map(tuple, authors or [()] * len(rows))),
            years=tuple(years or missing),
            venues=tuple(venues or missing),
            labels=tuple(labels or missing),
            radius=radius,
        )

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def lengths(self) -> NDArray[np.int64]:
        """The number of tokens in each document."""
        return np.diff(self.offsets)

    def tokens(self) -> Tokens:
        """Every token, in reading order."""
        return Tokens(np.repeat(np.arange(len(self), dtype=np.int32), self.lengths), self.words)

    def cited_tokens(self) -> Tokens:
        """The tokens of the documents that are cited at least once."""
        is_cited = np.bincount(self.links[:, 1], minlength=len(self)) > 0
        return self.tokens()[np.repeat(is_cited, self.lengths)]

    def contexts(self) -> Contexts:
        """Split the tokens into those inside and outside the citation contexts, at the current radius."""
        owner = deal_contexts(self.offsets, self.links, self.mentions, self.radius)
        tokens, inside = self.tokens(), owner != NO_LINK
        link = owner[inside]
        is_bare = np.bincount(link, minlength=len(self.links)) == 0
        return Contexts(tokens[~inside], tokens[inside], self.links[link, 1], self.links[is_bare])

    def with_radius(self, radius: int) -> "Corpus":
        """The same corpus with wider or narrower citation contexts. No text is read again."""
        return replace(self, radius=radius)
