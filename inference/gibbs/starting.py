"""Keep a chain from setting hard in its first sweeps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from citezoo.inference.structure import DOC_TOPICS, TOPIC_LINKS, Arrays, Structure

LOOSE_SWEEPS, LOOSE_PRIOR = 30, 100.0


@contextmanager
def loosened(set_priors: Callable[[Arrays], None], structure: Structure, sweep: int) -> Iterator[None]:
    """Flatten the links' prior at first, or a context's tokens hold each other where they began."""
    own = (group for group in structure.groups if group.mixture.table == DOC_TOPICS)
    has_contexts = any(len(group.emissions) > 1 and group.items(TOPIC_LINKS) is not None for group in own)
    prior = structure.tables[TOPIC_LINKS].concentration if has_contexts and sweep < LOOSE_SWEEPS else None
    if prior is not None:
        set_priors({TOPIC_LINKS: np.maximum(prior, LOOSE_PRIOR)})
    yield
    if prior is not None:
        set_priors({TOPIC_LINKS: prior})
