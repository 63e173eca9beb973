"""Where a chain starts, and how it is kept from setting hard in its first sweeps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from citezoo.inference.structure import DOC_TOPICS, TOPIC_LINKS, Arrays, Structure

# With this many, hardly any topic starts empty.
PASSAGES_PER_TOPIC = 8
LOOSE_SWEEPS, LOOSE_PRIOR = 30, 100.0


def passages(structure: Structure) -> NDArray[np.int64]:
    """The lengths of the runs of tokens that start in one topic: whole documents, unless those are few."""
    longest = max(1, structure.tokens // (PASSAGES_PER_TOPIC * structure.topics))
    lengths = []
    for group in structure.groups:
        rows = group.mixture.item
        starts = np.union1d(np.flatnonzero(rows[1:] != rows[:-1]) + 1, np.arange(0, len(rows), longest))
        lengths.append(np.diff(starts, append=len(rows)))
    return np.concatenate(lengths)


def first_topics(rng: np.random.Generator, topics: int, lengths: NDArray) -> NDArray[np.uint16]:
    """A random topic for each passage, which settles sooner than one for each token."""
    return np.repeat(rng.integers(topics, size=len(lengths), dtype=np.uint16), lengths)


@contextmanager
def loosened(set_priors: Callable[[Arrays], None], structure: Structure, sweep: int) -> Iterator[None]:
    """Flatten the links' prior early in the warm-up, or a context's tokens hold each other where they began."""
    own = (group for group in structure.groups if group.mixture.table == DOC_TOPICS)
    has_contexts = any(len(group.emissions) > 1 and group.items(TOPIC_LINKS) is not None for group in own)
    prior = structure.tables[TOPIC_LINKS].concentration if has_contexts and sweep < LOOSE_SWEEPS else None
    if prior is not None:
        set_priors({TOPIC_LINKS: np.maximum(prior, LOOSE_PRIOR)})
    yield
    if prior is not None:
        set_priors({TOPIC_LINKS: prior})
