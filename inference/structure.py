"""What a model looks like to an engine: tables, and groups of tokens that read them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Corpus

DOC_TOPICS, TOPIC_WORDS, TOPIC_LINKS = "doc_topics", "topic_words", "topic_links"

Arrays = dict[str, NDArray]


@dataclass(frozen=True)
class Table:
    """A table of probabilities. Engines lay every table out as items × topics.

    In a mixture, each item (a document, an author) has a distribution over the topics. In an
    emission, each topic has a distribution over the items (words, cited documents).
    """

    site: str
    is_mixture: bool
    items: int
    axis: str
    """What the items are: "document", "word", "cited" or the model's own name for them."""
    concentration: NDArray[np.float64] | None
    """Of a fixed Dirichlet prior, with an axis of length one where it is constant. Otherwise None."""
    infer: dict[str, Any] = field(default_factory=dict)
    """The site's `infer` dictionary, through which a prior can name itself."""


@dataclass(frozen=True)
class Lookup:
    """The item of a table that each token of a group reads."""

    site: str
    table: str
    item: NDArray[np.int32]


@dataclass(frozen=True)
class Group:
    """Tokens that each draw a topic from a mixture, which then emits one or more items."""

    mixture: Lookup
    emissions: tuple[Lookup, ...]

    def __len__(self) -> int:
        return len(self.mixture.item)

    @property
    def lookups(self) -> tuple[Lookup, ...]:
        return (self.mixture, *self.emissions)

    def items(self, table: str) -> NDArray[np.int32] | None:
        """What each token reads from `table`, if the group reads it."""
        return next((lookup.item for lookup in self.lookups if lookup.table == table), None)


@dataclass(frozen=True)
class Structure:
    """A model, read off its trace. Whatever their sites are called, the tables over the corpus's
    documents, words and cited documents go by `DOC_TOPICS`, `TOPIC_WORDS` and `TOPIC_LINKS`."""

    model: Callable[[], None]
    """The model with its arguments bound."""
    topics: int
    tables: dict[str, Table]
    groups: tuple[Group, ...]
    parameters: tuple[str, ...]
    """The continuous latent sites that are not tables, such as a sampled concentration."""
    corpus: Corpus | None = None

    @property
    def tokens(self) -> int:
        return sum(map(len, self.groups))

    @property
    def priors(self) -> dict[str, Any]:
        """The declared prior of each table that has one, by the name of its site."""
        return {table.site: table.infer["prior"] for table in self.tables.values() if "prior" in table.infer}

    def digest(self) -> str:
        """A checksum of the tables, their fixed priors and what every token reads."""
        shapes = [(name, table.is_mixture, table.items) for name, table in self.tables.items()]
        lookups = [lookup for group in self.groups for lookup in group.lookups]
        checksum = crc32(repr((self.topics, shapes, [x.table for x in lookups], self.parameters)).encode())
        priors = [table.concentration for table in self.tables.values() if table.concentration is not None]
        for array in [prior.astype(np.float32) for prior in priors] + [lookup.item for lookup in lookups]:
            checksum = crc32(np.ascontiguousarray(array).data, checksum)
        return f"{checksum:08x}"

    def usage(self, table: str) -> NDArray[np.int64]:
        """How many tokens read each item of `table`."""
        usage = np.zeros(self.tables[table].items, np.int64)
        for group in self.groups:
            if (items := group.items(table)) is not None:
                usage += np.bincount(items, minlength=len(usage))
        return usage

    def by_site(self, assignments: NDArray) -> Arrays:
        """Cut an array over all tokens, group after group, into one array for each topic site."""
        parts = np.split(assignments, np.cumsum([len(group) for group in self.groups])[:-1], axis=-1)
        return {group.mixture.site: part for group, part in zip(self.groups, parts, strict=True)}


class UnsupportedModelError(ValueError):
    """An engine cannot run this model exactly."""

    def __init__(self, site: str, reason: str) -> None:
        super().__init__(
            f"Site {site!r} {reason}. The Gibbs kernel cannot run this model; "
            "NumPyro's NUTS or SVI can, with the topics enumerated."
        )
