"""A factor for each document and topic, which multiplies the conditional of all of that document's tokens.

To the sweep it is one more table that is held, so these models have no sweep of their own.
"""

from dataclasses import replace

import numpy as np

from citezoo.inference.structure import Group, Lookup, Structure, Table, UnsupportedModelError

FACTOR = "document factor"


def find_group(structure: Structure, site: str) -> Group:
    for group in structure.groups:
        if group.mixture.site == site:
            return group
    raise UnsupportedModelError(site, "is not the topic of a group of tokens")


def with_factor(structure: Structure, group: Group, turns: list[np.ndarray]) -> Structure:
    """`group` reads the factor, and is cut into one group for each of `turns`, which lists its tokens."""
    cut = []
    for number, tokens in enumerate(turns):
        mixture, *emissions = group.select(tokens).lookups
        factor_read = Lookup(FACTOR, FACTOR, mixture.item)
        cut.append(Group(replace(mixture, site=f"{mixture.site} {number}"), (*emissions, factor_read)))
    groups = [each for old in structure.groups for each in (cut if old is group else [old])]
    factor = Table(FACTOR, False, structure.tables[group.mixture.table].items, "document", None)
    return replace(structure, tables=structure.tables | {FACTOR: factor}, groups=tuple(groups))
