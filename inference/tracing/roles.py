"""Recognise the tables of mixtures, words and links, whatever a model calls them."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Corpus
from citezoo.inference.parts.reading import source_tables
from citezoo.inference.structure import DOC_TOPICS, TOPIC_LINKS, TOPIC_WORDS, Structure

ROLES = (DOC_TOPICS, TOPIC_WORDS, TOPIC_LINKS)


def name_roles(structure: Structure, corpus: Corpus) -> Structure:
    """Give the tables over the corpus's documents, words and cited documents their usual names."""
    documents, words = len(corpus), len(corpus.vocabulary)
    roles: list[tuple[str, str, bool, int, NDArray]] = [
        (DOC_TOPICS, "document", True, documents, np.arange(documents)),
        (TOPIC_WORDS, "word", False, words, corpus.words),
        (TOPIC_LINKS, "cited", False, documents, corpus.links[:, 1]),
    ]
    tables, names = dict(structure.tables), {name: name for name in structure.tables}
    for role, axis, is_mixture, items, seen in roles:
        fitting = (
            name
            for name, table in tables.items()
            if (table.is_mixture, table.items) == (is_mixture, items)
            and names[name] not in (*ROLES, *source_tables(structure))
            and np.isin(np.flatnonzero(structure.usage(name)), seen).all()
        )
        if name := role if role in tables else next(fitting, None):
            names[name], tables[name] = role, replace(tables[name], axis=axis)

    groups = []
    for group in structure.groups:
        mixture, *emissions = (replace(lookup, table=names[lookup.table]) for lookup in group.lookups)
        groups.append(replace(group, mixture=mixture, emissions=tuple(emissions)))
    tables = {names[name]: table for name, table in tables.items()}
    return replace(structure, tables=tables, groups=tuple(groups), corpus=corpus)
