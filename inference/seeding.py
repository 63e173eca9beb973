"""Start seeded topics at their seeds. From a random start, a theme can settle under any number."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.inference.structure import Arrays, Structure


def seeds(structure: Structure) -> Arrays:
    """For each table that has any, the log odds by which its fixed prior favours an item in a topic."""
    found = {}
    for name, table in structure.tables.items():
        if (prior := table.concentration) is not None and min(prior.shape) > 1:
            odds = np.log(prior / prior.min(axis=1, keepdims=True))
            # What a topic has for all items alike is no seed.
            found[name] = np.round(odds - odds.min(axis=0), 6)
    return {name: odds for name, odds in found.items() if odds.any()}


def steer(structure: Structure, topics: NDArray, rng: np.random.Generator) -> NDArray:
    """Replace every token's random first topic, if there are seeds.

    A seeded topic gets the rows of the mixtures that are densest in its seeds, up to an even share of
    all rows. The other rows keep out of the seeded topics, or are spread evenly if there are no others.
    """
    if not (odds := seeds(structure)) or not structure.groups:
        return topics
    is_seeded = np.any([each.any(axis=0) for each in odds.values()], axis=0)
    unseeded = np.flatnonzero(~is_seeded)
    if len(unseeded):
        others = unseeded[topics % len(unseeded)]
    else:
        others = rng.integers(structure.topics, size=len(topics))
    owners = {name: _owners(structure, name, odds) for name, x in structure.tables.items() if x.is_mixture}
    chosen = np.concatenate([owners[group.mixture.table][group.mixture.item] for group in structure.groups])
    return np.where(chosen < 0, others, chosen).astype(topics.dtype)


def steer_counts(structure: Structure, counts: Arrays, rng: np.random.Generator) -> Arrays:
    """As `steer`, for an optimiser's first expected counts. A little of them stays, so that none is zero."""
    if not seeds(structure) or not structure.groups:
        return counts
    topics = structure.by_site(steer(structure, rng.integers(structure.topics, size=structure.tokens), rng))
    steered = {name: 0.1 * table for name, table in counts.items()}
    for group in structure.groups:
        for lookup in group.lookups:
            np.add.at(steered[lookup.table], (lookup.item, topics[group.mixture.site]), 0.9)
    return steered


def _owners(structure: Structure, mixture: str, odds: Arrays) -> NDArray:
    """The seeded topic of each row of a mixture, or -1."""
    rows = structure.tables[mixture].items
    density = np.zeros((rows, structure.topics))
    for group in (group for group in structure.groups if group.mixture.table == mixture):
        for lookup in (lookup for lookup in group.lookups if lookup.table in odds):
            readings = np.ones(len(group)), (group.mixture.item, lookup.item)
            density += csr_array(readings, (rows, len(odds[lookup.table]))) @ odds[lookup.table]
    density /= np.maximum(structure.usage(mixture), 1)[:, None]
    least = np.sort(density, axis=0)[-max(1, rows // structure.topics)]
    # Each topic's densities count against its own mean, so that frequent seeds do not crowd out rare ones.
    claims = np.where(density >= least, density, 0) / np.maximum(density.mean(axis=0), 1e-300)
    return np.where(claims.any(axis=1) & (rows > 1), claims.argmax(axis=1), -1)
