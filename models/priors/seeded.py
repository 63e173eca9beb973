"""Seed words and seed documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import numpyro.distributions as dist
from numpy.typing import NDArray

from citezoo.models.priors.base import Layout, Learned, NewDocuments, Prior, several
from citezoo.models.priors.dirichlet import base_measure, check_base, rows_from

# By default a seed weighs as much as the item's own tokens, within these limits.
LEAST_WEIGHT, MOST_WEIGHT = 5, 100_000


@dataclass(frozen=True)
class Seeded(Prior):
    """A fixed Dirichlet with extra weight on chosen items of chosen topics, which keep their numbers.

    On `topic_words` the seeds are words. On `doc_topics` they are the ids of documents that are about
    the topic, and on `topic_links` the ids of documents that it cites.

    Args:
        seeds: Each topic's seeds, by its number from 0. A list of lists seeds the first topics.
        weight: The pseudo-count of a seed. By default, as many as the word has tokens, the document has
            words or the cited document has citations.
        concentration: That of every other cell. By default the table's own default.
        base: As in `Dirichlet`.
    """

    seeds: Mapping[int, Sequence[str]]
    weight: float | None = None
    concentration: float | None = None
    base: str = "uniform"

    def __post_init__(self) -> None:
        check_base(self.base)
        self._set_positive(*(name for name in ("weight", "concentration") if getattr(self, name) is not None))
        self._set(seeds=_by_topic(self.seeds))

    def distribution(self, table: Layout) -> dist.Distribution:
        return rows_from(self._background(table) + table.oriented(self._pseudo_counts(table)))

    def for_new_documents(self, table: Layout, learned: Learned) -> NewDocuments:
        background, seeds = self._background(table), self._pseudo_counts(table)
        return NewDocuments(lambda query: background if query.row is None else background + seeds[query.row])

    def _background(self, table: Layout) -> NDArray:
        return (self.concentration or table.default) * base_measure(self.base, table)

    def _pseudo_counts(self, table: Layout) -> NDArray:
        """As items × topics."""
        if (last := max(self.seeds)) >= table.topics:
            raise ValueError(f"Topic {last} has seeds, but the topics are numbered 0 to {table.topics - 1}.")
        if table.item_names is None:
            raise ValueError("Seeds need a table whose items have names, such as words or documents.")
        frequencies = table.frequencies()
        usual = np.clip(
            np.zeros(table.items) if frequencies is None else frequencies, LEAST_WEIGHT, MOST_WEIGHT
        )
        numbers = {name: number for number, name in enumerate(table.item_names)}
        counts = np.zeros((table.items, table.topics))
        for topic, seeds in self.seeds.items():
            items = [_find(seed, numbers, table) for seed in seeds]
            counts[items, topic] = self.weight or usual[items]
        return counts


def _by_topic(seeds: object) -> dict[int, tuple[str, ...]]:
    example = "such as {0: ['parsing', 'grammar']}"
    if not isinstance(seeds, Mapping):
        seeds = dict(enumerate(several("seeds", seeds)))
        if any(isinstance(items, str) for items in seeds.values()):
            raise ValueError(f"`seeds` must say which topic each seed belongs to, {example}.")
    # A file's keys are text.
    for topic in seeds:
        if not str(topic).isdecimal():
            raise ValueError(f"`seeds` must have topic numbers from 0 as keys, {example}, not {topic!r}.")
    found = {int(topic): tuple(map(str, several("seeds", items))) for topic, items in seeds.items()}
    if len(found) < len(seeds):
        raise ValueError(f"`seeds` names a topic twice among {', '.join(map(repr, seeds))}.")
    if not any(found.values()):
        raise ValueError(f"`seeds` is empty. Give some, {example}.")
    return {topic: items for topic, items in sorted(found.items()) if items}


def _find(seed: str, numbers: dict[str, int], table: Layout) -> int:
    if seed in numbers:
        return numbers[seed]
    recipe = table.corpus.recipe
    if table.axis == "word" and recipe.is_built_in:
        # "Parsing" stands for whatever the corpus made of that word.
        tokens = recipe.tokenize(seed)
        if len(tokens) == 1 and tokens[0] in numbers:
            return numbers[tokens[0]]
    close = ", ".join(map(repr, get_close_matches(seed, list(numbers), 5, cutoff=0)))
    kind = {
        "word": "words in `corpus.vocabulary`",
        "document": "ids in `corpus.ids`",
        "cited": "ids in `corpus.ids`",
    }
    known = kind.get(str(table.axis), f"{table.axis}s")
    raise ValueError(f"The seed {seed!r} is not among the {len(numbers):,} {known}. The closest are {close}.")
