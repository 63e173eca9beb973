"""What all rankers of one corpus share: indexes that are built on first use, and trained weights."""

from collections.abc import Callable, Hashable
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.corpus import Corpus
from citezoo.corpus.files import StrPath
from citezoo.inference import TOPIC_WORDS, Posterior
from citezoo.prediction.store import Store

Vector = NDArray[np.float32]
"""One value for each document of the corpus."""

Function = TypeVar("Function", bound=Callable[..., Any])


def once(function: Function) -> Function:
    """Keep a function's result in the `cache` of its first argument, which it then lives and dies with."""

    @wraps(function)
    def remembering(owner: Any, *arguments: Hashable) -> Any:
        key = (function, *arguments)
        if key not in owner.cache:
            owner.cache[key] = function(owner, *arguments)
        return owner.cache[key]

    return cast(Function, remembering)


class Library:
    """The documents that can be recommended, with or without a fitted model.

    Args:
        source: A posterior, or a corpus for the rankers that need no topics.
        folder: Where trained rankers are looked for and saved.
    """

    def __init__(self, source: Posterior | Corpus, folder: StrPath | None = None) -> None:
        if not isinstance(source, Posterior | Corpus):
            raise ValueError(f"A ranker needs a Posterior or a Corpus, not a {type(source).__name__}.")
        self.source = source
        self.corpus = source.corpus if isinstance(source, Posterior) else source
        self.store = Store(source.fingerprint, folder)
        self.cache: dict[tuple, Any] = {}

    def __len__(self) -> int:
        return len(self.corpus)

    @property
    def posterior(self) -> Posterior:
        if not isinstance(self.source, Posterior):
            raise ValueError("This ranker reads topics, so it needs a fitted model and not just a corpus.")
        return self.source

    @cached_property
    def holds(self) -> frozenset[str]:
        """The kinds of evidence that there are."""
        corpus = self.corpus
        found = {
            "topics": isinstance(self.source, Posterior) and TOPIC_WORDS in self.source.tables,
            "links": len(corpus.links),
            "contexts": len(corpus.mentions) and corpus.radius,
            "titles": any(corpus.titles),
            "authors": any(corpus.authors),
            "years": any(corpus.years),
            "venues": any(corpus.venues),
        }
        return frozenset(kind for kind, is_there in found.items() if is_there)

    @cached_property
    def references(self) -> csr_array:
        """Citing × cited."""
        return self.corpus.adjacency.astype(np.float32)

    @cached_property
    def citers(self) -> csr_array:
        """Cited × citing."""
        return self.references.T.tocsr()

    @cached_property
    def link_order(self) -> NDArray[np.intp]:
        """Features number the links by cited row and then by time. This is each one's row in the corpus."""
        citing, cited = self.corpus.links.T
        return np.lexsort((citing, np.nan_to_num(self.years[citing]), cited))

    @cached_property
    def link_ends(self) -> NDArray[np.intp]:
        """The citing rows, and the cited rows."""
        return np.ascontiguousarray(self.corpus.links[self.link_order].T, np.intp)

    @cached_property
    def mentions(self) -> tuple[NDArray, NDArray]:
        """The link of each mention, and its position in the citing document."""
        return np.argsort(self.link_order)[self.corpus.mentions[:, 0]], self.corpus.mentions[:, 1]

    @cached_property
    def years(self) -> Vector:
        """NaN where the year is missing."""
        return np.array(self.corpus.years, np.float32)
