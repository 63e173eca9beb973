"""What a draw keeps: a few numbers, however large the corpus."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citezoo.inference.engine import Chain, Dims
from citezoo.inference.structure import DOC_TOPICS, TOPIC_LINKS, TOPIC_WORDS, Arrays, Group, Lookup, Structure

PROBES = 32
NAMES = {TOPIC_WORDS: "word", TOPIC_LINKS: "link"}


class Probe(NamedTuple):
    """Observed pairs, such as (document, word), whose predicted probability ignores the topics' labels."""

    mixture: str
    rows: NDArray
    emission: str
    items: NDArray

    def probability(self, chain: Chain) -> NDArray:
        return (chain.table(self.mixture, self.rows) * chain.table(self.emission, self.items)).sum(axis=1)


def choose_probes(structure: Structure) -> dict[str, Probe]:
    """Distinct pairs for each emission table, from its largest group on the citing side."""
    probes, groups = {}, structure.groups or _words_of_corpus(structure)
    for group in sorted(groups, key=lambda group: (group.mixture.table == DOC_TOPICS, len(group))):
        tokens = np.random.default_rng(0).choice(len(group), min(PROBES, len(group)), replace=False)
        for emission in group.emissions:
            rows, items = np.unique([group.mixture.item[tokens], emission.item[tokens]], axis=1)
            name = f"{NAMES.get(emission.table, emission.table)}_probes"
            probes[name] = Probe(group.mixture.table, rows, emission.table, items)
    return probes


def _words_of_corpus(structure: Structure) -> tuple[Group, ...]:
    """Stands in for the tokens of a model that indexes its tables by itself."""
    if not structure.corpus or not {DOC_TOPICS, TOPIC_WORDS} <= structure.tables.keys():
        return ()
    tokens = structure.corpus.tokens()
    return (Group(Lookup("", DOC_TOPICS, tokens.document), (Lookup("", TOPIC_WORDS, tokens.word),)),)


def summarise(chain: Chain, probes: dict[str, Probe]) -> Arrays:
    """One draw, under the chain's own labels."""
    predictions = {name: probe.probability(chain) for name, probe in probes.items()}
    draw = {"topic_shares": chain.topic_shares(), **predictions, **chain.parameters()}
    return {name: np.array(value, np.float32) for name, value in draw.items()}


def summary_dims(probes: dict[str, Probe]) -> Dims:
    return {"topic_shares": ("topic",), **{name: (name.removesuffix("s"),) for name in probes}}
