"""Deal the words around each mention out among the citations."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

NO_LINK = -1


@dataclass(frozen=True)
class Tokens:
    """Parallel arrays, one entry a token: the document it stands in and its word."""

    document: NDArray[np.int32]
    word: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.word)

    def __getitem__(self, chosen: NDArray) -> "Tokens":
        return Tokens(self.document[chosen], self.word[chosen])


@dataclass(frozen=True)
class Contexts:
    """A corpus as the Cite models see it. Every token is in `plain` or in `near`, once."""

    plain: Tokens
    """Tokens outside every citation context."""
    near: Tokens
    """Tokens inside a context."""
    cited: NDArray[np.int32]
    """The document that each token of `near` cites."""
    bare_links: NDArray[np.int32]
    """The (citing, cited) links that were left with no context."""


def deal_contexts(offsets: NDArray, links: NDArray, mentions: NDArray, radius: int) -> NDArray[np.int32]:
    """Return for each token the link whose context holds it, or `NO_LINK`.

    A token goes to the nearest spot within `radius`, the earlier one on a tie. Citations that
    share a spot, as in "[3, 5]", take its tokens in turn, nearest first.
    """
    owner = np.full(offsets[-1], NO_LINK, np.int32)
    if not len(mentions):
        return owner
    citing = links[mentions[:, 0], 0]
    triples = np.unique(np.column_stack([citing, mentions[:, 1], mentions[:, 0]]), axis=0)
    spots, first, shared = np.unique(triples[:, :2], axis=0, return_index=True, return_counts=True)
    document = spots[:, 0]
    at = offsets[document] + spots[:, 1]

    radius = min(radius, len(owner))
    start = np.maximum(at - radius, offsets[document])
    stop = np.minimum(at + radius, offsets[document + 1])
    neighbours = np.flatnonzero(document[1:] == document[:-1])
    midpoint = (at[neighbours] + at[neighbours + 1] + 1) // 2
    stop[neighbours] = np.minimum(stop[neighbours], midpoint)
    start[neighbours + 1] = np.maximum(start[neighbours + 1], midpoint)

    width = stop - start
    spot = np.repeat(np.arange(len(spots)), width)
    token = np.arange(width.sum()) + (start - (width.cumsum() - width))[spot]
    by_distance = np.lexsort((np.abs(2 * (token - at[spot]) + 1), spot))
    turn = token - start[spot]
    owner[token[by_distance]] = triples[first[spot] + turn % shared[spot], 2]
    return owner
