"""Tokens that first pick a source, such as an author or a reference, and then a topic from its mixture."""

from dataclasses import dataclass
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpy.typing import NDArray

from citezoo.corpus import Corpus, Tokens
from citezoo.models.distributions import RowCategorical

OWN = -1


@dataclass(frozen=True, eq=False)
class Sources:
    """Document d may draw on `rows[starts[d]:starts[d + 1]]` of a table, where `OWN` is its own mixture."""

    starts: NDArray[np.integer]
    rows: NDArray[np.integer]
    concentration: NDArray[np.floating] | None = None
    """One value a source, of a Dirichlet over each document's sources. None makes them equally likely."""
    links: NDArray[np.integer] | None = None
    """If the sources are references, the row of `corpus.links` behind each, or -1."""

    @classmethod
    def references(cls, corpus: Corpus, inheritance: float, innovation: float | None = None) -> Self:
        """Each document's references, which share `inheritance`, and given `innovation` its own mixture."""
        citing, cited = corpus.links.T
        concentration = inheritance / np.bincount(citing)[citing]
        links = np.arange(len(citing))
        if innovation is not None:
            citers = np.unique(citing)
            citing, cited = np.append(citing, citers), np.append(cited, np.full(len(citers), OWN))
            concentration = np.append(concentration, np.full(len(citers), innovation))
            links = np.append(links, np.full(len(citers), -1))
        order = np.argsort(citing, kind="stable")
        starts = np.searchsorted(citing[order], np.arange(len(corpus) + 1))
        return cls(starts, cited[order], concentration[order], links[order])

    @property
    def sizes(self) -> NDArray[np.integer]:
        """How many sources each document has."""
        return np.diff(self.starts)

    @property
    def owners(self) -> NDArray[np.integer]:
        """The document of each source."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def at(self, document: Any, slot: Any) -> jax.Array:
        """Where a document's `slot`-th source stands. A slot past its last source gives the last."""
        return jnp.minimum(self.starts[document] + slot, self.starts[document + 1] - 1)

    def weights(self, name: str) -> Any:
        """Draw each source's weight. Gamma draws that are divided by their sum make a Dirichlet draw."""
        with numpyro.plate("source", len(self.rows)):
            return numpyro.sample(name, dist.Gamma(self.concentration, 1.0))


class SourceChoice(RowCategorical):
    """Which of its document's sources a token picks, in proportion to `weights`."""

    def __init__(self, sources: Sources, document: NDArray, weights: Any = None) -> None:
        self.sources, self.weights = sources, weights
        owners, sizes = sources.owners, sources.sizes
        slots = np.arange(len(owners)) - sources.starts[owners]
        table = jnp.zeros((len(sizes), sizes.max())).at[owners, slots].set(1 if weights is None else weights)
        # The padding is not quite zero, since the logarithm of zero has no gradient.
        table += jnp.finfo(table.dtype).tiny ** 0.5
        super().__init__(table / table.sum(axis=1, keepdims=True), document)


class FromSource(RowCategorical):
    """A topic from the mixture of the source that the token picked: a row of `mixtures`, or of `own`."""

    def __init__(
        self, mixtures: Any, sources: Sources, document: NDArray, slot: Any, own: Any = None
    ) -> None:
        if own is None and np.any(sources.rows == OWN):
            raise ValueError("The sources include the documents' own mixtures, so give those as `own`.")
        self.mixtures, self.own = mixtures, own
        self.sources, self.document, self.slot = sources, document, slot
        rows = np.where(sources.rows == OWN, len(mixtures) + sources.owners, sources.rows)
        table = mixtures if own is None else jnp.concatenate([mixtures, own])
        super().__init__(table, jnp.asarray(rows)[sources.at(document, slot)])


@dataclass(frozen=True, eq=False)
class Picked:
    """The source that each token picked."""

    sources: Sources
    document: NDArray
    slot: Any


def pick(name: str, sources: Sources, document: NDArray, weights: Any = None) -> Picked:
    """A latent choice among the sources of each token's document. `weights` come from `Sources.weights`."""
    if np.any(sources.sizes[document] == 0):
        raise ValueError(f"Site {name!r} has a token whose document has no source to pick.")
    slot = numpyro.sample(name, SourceChoice(sources, document, weights), infer={"enumerate": "parallel"})
    return Picked(sources, document, slot)


def choose_from(name: str, mixtures: Any, picked: Picked, own: Any = None) -> Any:
    """A latent topic from the picked source's mixture. Gibbs draws the source and the topic as one block."""
    topic = FromSource(mixtures, picked.sources, picked.document, picked.slot, own)
    return numpyro.sample(name, topic, infer={"enumerate": "parallel"})


def cited_and_citing(corpus: Corpus) -> tuple[Tokens, Tokens]:
    """The tokens of documents as they are cited and as they cite. One with no link counts as cited."""
    cites, is_cited = corpus.reference_counts > 0, corpus.citation_counts > 0
    tokens = corpus.tokens()
    return tokens[(is_cited | ~cites)[tokens.document]], tokens[cites[tokens.document]]
