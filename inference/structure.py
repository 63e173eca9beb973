"""What a model looks like to an engine: tables, and groups of tokens that read them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Corpus
from citezoo.inference.gibbs.cells import bincount

if TYPE_CHECKING:
    from citezoo.inference.parts.terms import Term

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
    is_free: bool = False
    """Whether it is a `param`, which has no prior."""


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
    weights: NDArray[np.float64] | None = None
    """Under a `scale` or a `mask`, how many times each token counts."""

    def __len__(self) -> int:
        return len(self.mixture.item)

    @property
    def lookups(self) -> tuple[Lookup, ...]:
        return (self.mixture, *self.emissions)

    def select(self, tokens: NDArray) -> "Group":
        """Only these tokens."""
        mixture, *emissions = (replace(lookup, item=lookup.item[tokens]) for lookup in self.lookups)
        return Group(mixture, tuple(emissions), None if self.weights is None else self.weights[tokens])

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
    extras: dict[str, str] = field(default_factory=dict)
    """The sites that are no part of this shape, such as a `factor`, and what sets each apart."""
    free: tuple[str, ...] = ()
    """The `param` sites, which have no prior."""
    engine: str | None = None
    """The engine that a site asks for, through `infer={"engine": …}`."""
    parts: tuple["Term", ...] = ()
    """The sites that pick sources, keep to paths or link pairs. See `citezoo.inference.parts`."""
    plain: "Structure | None" = None
    """If there are parts, the model as it reads without them."""

    def require_plain(self) -> None:
        """Refuse what an engine that only counts tokens would ignore."""
        for site in self.free:
            raise UnsupportedModelError(site, "is a `param`, which has no prior", instead=("em", "svi"))
        for site, reason in self.extras.items():
            raise UnsupportedModelError(site, reason)
        for group in self.groups:
            if group.weights is not None:
                raise UnsupportedModelError(group.mixture.site, "is scaled or masked")

    @property
    def tokens(self) -> int:
        return sum(map(len, self.groups))

    @property
    def priors(self) -> dict[str, Any]:
        """The declared prior of each table that has one, by the name of its site."""
        return {table.site: table.infer["prior"] for table in self.tables.values() if "prior" in table.infer}

    @property
    def concentrations(self) -> Arrays:
        """That of each table whose prior is a fixed Dirichlet."""
        return {name: x.concentration for name, x in self.tables.items() if x.concentration is not None}

    @property
    def is_conjugate(self) -> bool:
        """Whether every table's prior is a fixed Dirichlet."""
        return len(self.concentrations) == len(self.tables)

    def digest(self) -> str:
        """A checksum of the tables, their fixed priors and what every token reads."""
        shapes = [(name, table.is_mixture, table.items) for name, table in self.tables.items()]
        lookups = [lookup for group in self.groups for lookup in group.lookups]
        checksum = crc32(repr((self.topics, shapes, [x.table for x in lookups], self.parameters)).encode())
        priors = list(self.concentrations.values())
        priors += [group.weights for group in self.groups if group.weights is not None]
        checksum = crc32("".join([*self.extras, *self.free]).encode(), checksum)
        for array in [prior.astype(np.float32) for prior in priors] + [lookup.item for lookup in lookups]:
            checksum = crc32(np.ascontiguousarray(array).data, checksum)
        return f"{checksum:08x}"

    def usage(self, table: str) -> NDArray[np.int64]:
        """How many tokens read each item of `table`."""
        usage = np.zeros(self.tables[table].items, np.int64)
        for group in self.groups:
            if (items := group.items(table)) is not None:
                usage += bincount(items, len(usage))
        return usage

    def by_site(self, assignments: NDArray) -> Arrays:
        """Cut an array over all tokens, group after group, into one array for each topic site."""
        parts = np.split(assignments, np.cumsum([len(group) for group in self.groups])[:-1], axis=-1)
        return {group.mixture.site: part for group, part in zip(self.groups, parts, strict=True)}


class UnsupportedModelError(ValueError):
    """An engine cannot run this model exactly."""

    def __init__(
        self, site: str, reason: str, engine: str = "Gibbs", instead: tuple[str, ...] = ("nuts", "svi")
    ) -> None:
        self.site, self.reason = site, reason
        choices = " or ".join(f'engine="{name}"' for name in instead)
        able = " or ".join(name.title() if name == "gibbs" else name.upper() for name in instead)
        advice = f", but {able} can: pass {choices} to citezoo.fit" if instead else ""
        super().__init__(f"Site {site!r} {reason}. {engine} cannot run this model{advice}.")
