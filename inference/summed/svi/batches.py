"""Deal a model's tokens into minibatches. A document's tokens stay together."""

from typing import NamedTuple

import numpy as np

from citezoo.inference.structure import DOC_TOPICS, Arrays, Structure
from citezoo.inference.summed.expectation import Distinct


class Batch(NamedTuple):
    rows: Arrays
    """The items of each table that the batch reads. It owns those of `DOC_TOPICS`, even if they are empty."""
    groups: list[Distinct]
    """Its tokens, whose items are places in `rows`."""


def deal(structure: Structure, groups: list[Distinct], batches: int) -> list[Batch]:
    rng, tables = np.random.default_rng(0), structure.tables
    owner = rng.permutation(tables[DOC_TOPICS].items if DOC_TOPICS in tables else 0) % batches
    hands = []
    for group in groups:
        is_owned = group.tables[0] == DOC_TOPICS
        batch = owner[group.items[0]] if is_owned else rng.permutation(len(group.counts)) % batches
        ends = np.cumsum(np.bincount(batch, minlength=batches))[:-1]
        parts = np.split(np.argsort(batch, kind="stable"), ends)
        hands.append([Distinct(group.tables, group.items[:, part], group.counts[part]) for part in parts])
    return [_compact(structure, [hand[n] for hand in hands], owner == n) for n in range(batches)]


def _compact(structure: Structure, groups: list[Distinct], owned: np.ndarray) -> Batch:
    is_read = {name: np.zeros(table.items, bool) for name, table in structure.tables.items()}
    if DOC_TOPICS in is_read:
        is_read[DOC_TOPICS] |= owned
    for group in groups:
        for name, items in zip(group.tables, group.items, strict=True):
            is_read[name][items] = True
    place = {name: np.cumsum(mask, dtype=np.int32) - 1 for name, mask in is_read.items()}
    renumbered = [
        group._replace(
            items=np.array([place[n][x] for n, x in zip(group.tables, group.items, strict=True)])
        ).tiled(structure.topics)
        for group in groups
    ]
    return Batch({name: np.flatnonzero(mask) for name, mask in is_read.items()}, renumbered)
