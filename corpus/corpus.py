"""The corpus: tokens, links, mentions and metadata, as flat arrays."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from citezoo.corpus import account, assemble, selection, storage
from citezoo.corpus.catalogue import Catalogue
from citezoo.corpus.contexts import NO_LINK, Contexts, Tokens, deal_contexts
from citezoo.corpus.document import Document
from citezoo.corpus.files import StrPath
from citezoo.corpus.query import Query, encode, row_query
from citezoo.corpus.recipe import AS_GIVEN, Recipe, Tokenizer
from citezoo.corpus.validation import checked_fields

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd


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
    dois: tuple[str | None, ...] = ()
    recipe: Recipe = AS_GIVEN
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How much of the source is not here, by reason."""
    notes: Mapping[str, str] = field(default_factory=dict)
    """Where the corpus came from and how it was read."""

    def __post_init__(self) -> None:
        vars(self).update(checked_fields(self))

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
        """Build a corpus from tokens, which are kept as given.

        A link is the (citing, cited) rows and a mention is (citing, cited, position). A mention makes its
        link. Duplicate and self links are left out, and counted.
        """
        words = assemble.token_fields(tokens)
        count = len(words["offsets"]) - 1
        columns = {"ids": ids, "titles": titles, "authors": authors, "years": years, "venues": venues}
        metadata = assemble.metadata_fields(count, columns | {"labels": labels})
        return cls(**words, **metadata, **assemble.link_fields(count, links, mentions), radius=radius)

    @classmethod
    def from_networkx(cls, graph: "nx.Graph", **options: Any) -> "Corpus":
        """Read a graph whose nodes have `text` or `tokens`. The options are those of `citezoo.load`."""
        from citezoo.corpus.loading import load

        return load(graph, **options)

    def to_networkx(self, tokens: bool = True) -> "nx.DiGraph":
        """The citation graph, by id, with the metadata and (unless `tokens` is False) tokens and mentions."""
        from citezoo.corpus.graph import to_networkx

        return to_networkx(self, tokens)

    @classmethod
    def load(cls, path: StrPath, memory_map: bool = False) -> "Corpus":
        """Reopen what `save` wrote. With `memory_map` the tokens stay in the file, so do not edit it."""
        return storage.load(cls, path, memory_map)

    def save(self, path: StrPath) -> None:
        """Write one file, which appears whole or not at all."""
        storage.save(self, path)

    def summary(self) -> dict[str, Any]:
        """The counts that the repr shows, as plain data."""
        return account.summary(self)

    def __repr__(self) -> str:
        return account.as_text(self)

    def _repr_html_(self) -> str:
        return account.as_html(self)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def lengths(self) -> NDArray[np.int64]:
        """The number of tokens in each document."""
        return np.diff(self.offsets)

    @property
    def citation_counts(self) -> NDArray[np.int64]:
        """How many documents cite each one."""
        return np.bincount(self.links[:, 1], minlength=len(self))

    @property
    def reference_counts(self) -> NDArray[np.int64]:
        """How many documents each one cites."""
        return np.bincount(self.links[:, 0], minlength=len(self))

    def tokens(self) -> Tokens:
        """Every token, in reading order."""
        return Tokens(np.repeat(np.arange(len(self), dtype=np.int32), self.lengths), self.words)

    def cited_tokens(self) -> Tokens:
        """The tokens of the documents that are cited at least once."""
        return self.tokens()[np.repeat(self.citation_counts > 0, self.lengths)]

    def contexts(self) -> Contexts:
        """Split the tokens into those inside and outside the citation contexts, at the current radius."""
        owner = deal_contexts(self.offsets, self.links, self.mentions, self.radius)
        tokens, inside = self.tokens(), owner != NO_LINK
        link = owner[inside]
        is_bare = np.bincount(link, minlength=len(self.links)) == 0
        return Contexts(tokens[~inside], tokens[inside], self.links[link, 1], self.links[is_bare])

    def concordance(self, id: str) -> "pd.DataFrame":
        """The words with which others cite a document: a mention a row, at the current radius."""
        from citezoo.corpus.concordance import concordance

        return concordance(self, id)

    def with_radius(self, radius: int) -> "Corpus":
        """The same corpus with wider or narrower citation contexts. No text is read again."""
        return replace(self, radius=radius)

    def without_links(self, hidden: ArrayLike) -> "Corpus":
        """The corpus without the links where `hidden` is True, and without their mentions."""
        return selection.without_links(self, hidden)

    def subset(self, rows: ArrayLike) -> "Corpus":
        """These documents, in this order, with the links among them and a vocabulary limited anew."""
        return selection.subset(self, rows)

    def row(self, id: str) -> int:
        """The row of the document with this id."""
        if (row := self._rows.get(str(id))) is None:
            close = "".join(f"; did you mean {near!r}?" for near in get_close_matches(str(id), self.ids, 1))
            raise ValueError(f"no document has the id {id!r}{close}")
        return row

    def word_ids(self, words: Iterable[str]) -> NDArray[np.int32]:
        """Each word's index in `vocabulary`, or -1."""
        return np.array([self._word_ids.get(word, -1) for word in words], np.int32)

    def encode(self, document: Document | str) -> Query:
        """Treat a draft, or a bare text, as the corpus's own texts were. A known id means that document."""
        return encode(self, Document(text=document) if isinstance(document, str) else document)

    def query(self, row: int) -> Query:
        """The document at `row`, in the form that `encode` gives."""
        return row_query(self, row)

    def attach_tokenizer(self, tokenizer: Tokenizer) -> None:
        """Give a reopened corpus your own tokenizer again, so that it can encode new text."""
        self.recipe.attach(tokenizer)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything that a model can read."""
        return storage.fingerprint(self)

    @cached_property
    def adjacency(self) -> csr_array:
        """Citing × cited, with a 1 for each link. It is shared: copy it before changing it."""
        return csr_array((np.ones(len(self.links), np.int32), tuple(self.links.T)), (len(self), len(self)))

    @cached_property
    def word_counts(self) -> csr_array:
        """Documents × vocabulary. It is shared: copy it before changing it."""
        return selection.count_words(self)

    @cached_property
    def mentions_by_document(self) -> list[NDArray[np.int32]]:
        """For each document its (cited row, position) pairs, in reading order."""
        citing, cited = self.links[self.mentions[:, 0]].T
        order = np.lexsort((self.mentions[:, 1], citing))
        pairs = np.column_stack([cited, self.mentions[:, 1]])[order]
        return np.split(pairs, np.searchsorted(citing[order], np.arange(1, len(self))))

    @cached_property
    def catalogue(self) -> Catalogue:
        """Resolves references to rows."""
        records = zip(self.ids, self.titles, self.authors, self.years, self.dois, strict=True)
        return Catalogue(
            [Document(id, None, title, by, year, doi=doi) for id, title, by, year, doi in records]
        )

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {id: row for row, id in enumerate(self.ids)}

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return {word: at for at, word in enumerate(self.vocabulary)}
