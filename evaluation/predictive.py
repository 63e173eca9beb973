"""Posterior predictive checks: write documents anew from the fit, and compare them with the real ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from citezoo.corpus.checks import whole_number
from citezoo.inference import TOPIC_LINKS, TOPIC_WORDS, Posterior
from citezoo.inference.runs.footprints import Footprint, measure

REPLICATES = 20
NOUNS = {TOPIC_WORDS: "words", TOPIC_LINKS: "cited documents"}


@dataclass(frozen=True, eq=False)
class Check:
    """The real tokens of one table beside their replicates, which are the rows of the arrays here."""

    table: str
    observed: Footprint
    distinct: NDArray
    spread: NDArray

    @property
    def noun(self) -> str:
        return NOUNS.get(self.table, f"items of {self.table}")

    def summary(self) -> pd.DataFrame:
        """A statistic a row: its real value, and its mean and range over the replicates."""
        statistics = {
            f"different {self.noun} in a document": (
                self.observed.distinct.mean(),
                self.distinct.mean(axis=1),
            ),
            f"different {self.noun} in all": (self.observed.spread.sum(), self.spread.sum(axis=1)),
        }
        rows = {name: [real, x.mean(), x.min(), x.max()] for name, (real, x) in statistics.items()}
        columns = ["observed", "replicated", "lowest", "highest"]
        return pd.DataFrame.from_dict(rows, "index", float, columns).rename_axis("statistic")


def predictive_check(posterior: Posterior, table: str = TOPIC_WORDS, replicates: int = REPLICATES) -> Check:
    """Replicate the tokens that read `table`, in a fixed sample of the documents. The chains take turns.

    Each replicate has tables of its own, from Dirichlets about the chain's means that are as narrow as
    the tokens behind them make them.
    """
    if table not in posterior.schema.footprints:
        known = ", ".join(posterior.schema.footprints) or "none"
        raise ValueError(
            f"No document of this model has tokens of {table!r}. The tables to check are: {known}."
        )
    observed, rng = posterior.schema.footprints[table], np.random.default_rng(posterior.schedule.seed)
    document = np.repeat(np.arange(len(observed.rows)), observed.lengths)
    is_certain, measured = posterior.schema.method == "point", []
    for chain, turns in enumerate(
        np.bincount(np.arange(whole_number("replicates", replicates, 1)) % posterior.chains)
    ):
        behind = observed.total * posterior.draws["topic_shares"][chain].mean(axis=0)
        topics = Urns(posterior.doc_topics[chain, observed.rows], np.inf if is_certain else observed.usage)
        items = Urns(posterior.tables[table][chain].T, np.inf if is_certain else behind)
        for _ in range(turns):
            measured.append(
                measure(document, items.draw(topics.draw(document, rng), rng), len(observed.rows))
            )
    return Check(table, observed, *map(np.array, zip(*measured, strict=True)))


class Urns:
    """A Pólya urn for each row of `means`: draws from a Dirichlet's draw, at a cost that ignores its size."""

    def __init__(self, means: NDArray, tokens: NDArray | float) -> None:
        self.items = means.shape[1]
        cumulative = np.cumsum(means, axis=1, dtype=np.float64)
        # Row r runs from r to r + 1, so that one search serves all rows.
        self.edges = (
            cumulative / np.maximum(cumulative[:, -1:], 1e-30) + np.arange(len(means))[:, None]
        ).ravel()
        # An item that no token reads has only the prior's weight, which reveals the prior's share.
        prior_share = np.minimum(self.items * means.min(axis=1), 0.999)
        self.strength = np.maximum(tokens / (1 - prior_share), 1)

    def draw(self, rows: NDArray, rng: np.random.Generator) -> NDArray:
        """An item for each of `rows`. A draw is either new, or a copy of an earlier one from its urn."""
        order = np.argsort(rows, kind="stable")
        row, place = rows[order], np.arange(len(rows))
        earlier = place - np.searchsorted(row, row)
        is_copy = rng.random(len(row)) < earlier / (earlier + self.strength[row])
        source = place - is_copy * rng.integers(1, np.maximum(earlier, 1), endpoint=True)
        while np.any(source != source[source]):
            source = source[source]
        new = np.searchsorted(self.edges, row + rng.random(len(row))) - row * self.items
        drawn = np.empty(len(rows), np.int64)
        drawn[order] = new.clip(0, self.items - 1)[source]
        return drawn
