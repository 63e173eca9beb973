"""How a chain that gives every token a topic starts, and what its state must fit."""

import numpy as np
from numpy.typing import NDArray

from citezoo.inference.gibbs.tables import CELL_LIMIT, SMALLEST_WEIGHT
from citezoo.inference.seeding import steer
from citezoo.inference.structure import Arrays, Structure
from citezoo.inference.updates import Updates

MAX_TOPICS, MAX_TOKENS = 2**16 - 1, 2**31 - 1


def generator(key: NDArray[np.uint32], stream: int) -> np.random.Generator:
    """The random numbers of a chain's start (stream 0) or of one of its sweeps."""
    return np.random.default_rng([*key.tolist(), stream])


def first_state(structure: Structure, updates: Updates, key: NDArray[np.uint32]) -> Arrays:
    rng = generator(key, 0)
    topics = rng.integers(structure.topics, size=structure.tokens, dtype=np.uint16)
    return {"assignments": steer(structure, topics, rng), **updates.start(rng)}


def check_state(fits: bool | np.bool_) -> None:
    """A state may come from a file, and compiled code trusts it."""
    if not fits:
        raise ValueError("The chain's state belongs to another corpus, model or number of topics.")


def check_topics(structure: Structure, topics: NDArray) -> None:
    check_state(topics.shape == (structure.tokens,) and 0 <= topics.min() <= topics.max() < structure.topics)


def check_limits(structure: Structure) -> None:
    if structure.topics > MAX_TOPICS or structure.tokens > MAX_TOKENS:
        raise ValueError(f"The Gibbs kernel takes at most {MAX_TOPICS:,} topics and {MAX_TOKENS:,} tokens.")
    for table in structure.tables.values():
        prior = table.concentration
        if prior is not None and not SMALLEST_WEIGHT <= prior.min() <= prior.max() <= CELL_LIMIT / 4:
            limits = f"{SMALLEST_WEIGHT:g} and {CELL_LIMIT // 4:,}"
            raise ValueError(f"The concentration of {table.site!r} must lie between {limits}.")
