"""Which tokens of a model cite, so that a snapshot can tell the topics of each link."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.inference.gibbs.plan import Plan
from citezoo.inference.structure import DOC_TOPICS, TOPIC_LINKS, Structure


class LinkTokens(NamedTuple):
    positions: NDArray
    """Where the tokens that cite stand among all."""
    links: NDArray
    """The row of the corpus's links that each belongs to."""
    shape: tuple[int, int]
    """Links × topics."""

    @classmethod
    def of(cls, structure: Structure) -> Self | None:
        """In the model's order. None if no token cites."""
        corpus, tokens, links, start = structure.corpus, [], [], 0
        for group in structure.groups:
            citing, cited = group.items(DOC_TOPICS), group.items(TOPIC_LINKS)
            if corpus and citing is not None and cited is not None:
                link = _find(corpus.links, len(corpus), citing, cited)
                tokens.append(start + np.flatnonzero(link >= 0))
                links.append(link[link >= 0])
            start += len(group)
        if not corpus or not links:
            return None
        return cls(np.concatenate(tokens), np.concatenate(links), (len(corpus.links), structure.topics))

    def in_order_of(self, plan: Plan) -> Self:
        return self._replace(positions=plan.positions(self.positions))

    def count(self, topics: NDArray) -> csr_array:
        """Each link's tokens in each topic, from the topics of all tokens."""
        ones = np.ones(len(self.links), np.int32)
        return csr_array((ones, (self.links, topics[self.positions])), self.shape)


def _find(links: NDArray, documents: int, citing: NDArray, cited: NDArray) -> NDArray:
    """The row of `links` that holds each pair, or -1."""
    known, wanted = links.astype(np.int64) @ [documents, 1], citing.astype(np.int64) * documents + cited
    by_key = np.argsort(known)
    found = by_key.take(np.searchsorted(known, wanted, sorter=by_key), mode="clip")
    return np.where(known[found] == wanted, found, -1)
