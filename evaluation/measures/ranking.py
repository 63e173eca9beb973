"""How high a ranker puts the true links.

Where scores tie, a measure is its exact mean over all orders of the tied documents (McSherry and Najork
2008). So neither the order of the corpus nor a constant score can help a ranker.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from citezoo.corpus import Query
from citezoo.corpus.checks import whole_number
from citezoo.corpus.splits import Case

QUERIES_AT_ONCE = 128


@dataclass(frozen=True)
class Ranks:
    """Where each true link stands. Every measure returns one value for each query."""

    candidates: NDArray[np.int64]
    """For each query, how many documents were ranked."""
    truths: NDArray[np.int64]
    """For each query, how many of them are true."""
    above: NDArray[np.int64]
    """For each true link, by query and then by rank, how many candidates score higher."""
    tied: NDArray[np.int64]
    """How many score the same, the link included."""
    true_above: NDArray[np.int64]
    true_tied: NDArray[np.int64]

    @classmethod
    def concatenate(cls, parts: Iterable["Ranks"]) -> "Ranks":
        """The queries of all parts, one after another."""
        if not (listed := list(parts)):
            raise ValueError("There is no query with a link to find.")
        return cls(
            *(
                np.concatenate(column)
                for column in zip(*(vars(part).values() for part in listed), strict=True)
            )
        )

    def hits(self, k: int) -> NDArray:
        """The number of true links among the first k."""
        return self._sum(np.clip((whole_number("k", k, 1) - self.above) / self.tied, 0, 1))

    def recall(self, k: int) -> NDArray:
        return self.hits(k) / self.truths

    def precision(self, k: int) -> NDArray:
        return self.hits(k) / k

    def f_score(self, k: int) -> NDArray:
        return 2 * self.hits(k) / (k + self.truths)

    def average_precision(self) -> NDArray:
        reciprocals = self._mean_over_tie(1 / self._places())
        # Each tied place ahead of a link holds another true link with this probability.
        density = (self.true_tied - 1) / np.maximum(self.tied - 1, 1)
        precision = (self.true_above + 1) * reciprocals + density * (1 - (self.above + 1) * reciprocals)
        return self._sum(precision) / self.truths

    def reciprocal_rank(self) -> NDArray:
        first = self._firsts()
        ties = zip(self.above[first], self.tied[first], self.true_tied[first], strict=True)
        return np.array([_reciprocal_of_first(*tie) for tie in ties])

    def ndcg(self, k: int | None = None) -> NDArray:
        """Normalised discounted cumulative gain, of the first k or of the whole ranking."""
        discounts = 1 / np.log2(1 + self._places())
        if k is not None:
            discounts[whole_number("k", k, 1) :] = 0
        return self._sum(self._mean_over_tie(discounts)) / np.cumsum(discounts)[self.truths - 1]

    def auc(self) -> NDArray:
        """The chance that a true link outscores a false one. It is NaN where no candidate is false."""
        false_above = self._sum(self.above - self.true_above + (self.tied - self.true_tied) / 2)
        with np.errstate(invalid="ignore"):
            return 1 - false_above / (self.truths * (self.candidates - self.truths))

    def worst_rank(self) -> NDArray:
        """The rank of the last true link, which is the measure of Kataria et al. (2010)."""
        return (self.above + self.true_tied * (self.tied + 1) / (self.true_tied + 1))[
            np.cumsum(self.truths) - 1
        ]

    def measures(self, k: Iterable[int] = (10, 50)) -> pd.DataFrame:
        """A query a row and a measure a column. The means of "map" and "mrr" are MAP and MRR."""
        cut = {"recall": self.recall, "precision": self.precision, "f": self.f_score, "ndcg": self.ndcg}
        columns = {f"{name}@{n}": measure(n) for n in k for name, measure in cut.items()}
        whole = {"map": self.average_precision, "mrr": self.reciprocal_rank, "ndcg": self.ndcg}
        whole |= {"auc": self.auc, "worst_rank": self.worst_rank}
        return pd.DataFrame(columns | {name: measure() for name, measure in whole.items()}).rename_axis(
            "query"
        )

    def curve(self, depth: int = 200) -> pd.DataFrame:
        """Mean recall and precision at each k up to `depth`."""
        ks = pd.RangeIndex(1, depth + 1, name="k")
        return pd.DataFrame(
            [{"recall": self.recall(k).mean(), "precision": self.precision(k).mean()} for k in ks], ks
        )

    def _sum(self, of_links: NDArray) -> NDArray:
        return np.add.reduceat(of_links, self._firsts())

    def _firsts(self) -> NDArray:
        return np.cumsum(self.truths) - self.truths

    def _places(self) -> NDArray:
        return np.arange(1, self.candidates.max() + 1)

    def _mean_over_tie(self, of_places: NDArray) -> NDArray:
        running = np.concatenate([[0], np.cumsum(of_places)])
        return (running[self.above + self.tied] - running[self.above]) / self.tied


def rank_scores(scores: Iterable[ArrayLike], truths: Iterable[ArrayLike]) -> Ranks:
    """Rank from each query's scores of its candidates, and the positions of the true ones among them.

    >>> rank_scores([[0.9, 0.1, 0.5]], [[2]]).reciprocal_rank()
    array([0.5])
    """
    return Ranks.concatenate(
        _place(np.asarray(row), truth) for row, truth in zip(scores, truths, strict=True)
    )


def rank_cases(
    score: Callable[[Sequence[Query]], NDArray], cases: Sequence[Case], candidates: ArrayLike | None = None
) -> Ranks:
    """Rank the cases of a split, a few at a time, so that no queries × documents array is held.

    A query's own document and its visible references are never candidates.

    Args:
        score: From queries to an array of queries × documents of the training corpus.
        cases: Each with a link to find, as in `Split.linked_cases`.
        candidates: True for each document that may be returned. By default all may.
    """
    places = []
    for start in range(0, len(cases), QUERIES_AT_ONCE):
        batch = cases[start : start + QUERIES_AT_ONCE]
        for case, row in zip(batch, score([case.query for case in batch]), strict=True):
            allowed = np.ones(len(row), bool) if candidates is None else np.array(candidates, bool)
            allowed[case.query.cites] = False
            if case.query.row is not None:
                allowed[case.query.row] = False
            if not allowed[case.truth].all():
                raise ValueError(f"A true link of {case.query.id!r} is not among its candidates.")
            places.append(_place(row[allowed], np.searchsorted(np.flatnonzero(allowed), case.truth)))
    return Ranks.concatenate(places)


def _place(scores: NDArray, truth: ArrayLike) -> Ranks:
    if not np.size(truth):
        raise ValueError("Every query needs at least one true link.")
    if np.isnan(scores).any():
        raise ValueError("A score is NaN, so the documents cannot be ranked.")
    true = np.sort(scores[np.unique(truth)])
    counts = []
    for ordered in (np.sort(scores), true):
        left, right = (np.searchsorted(ordered, true[::-1], side) for side in ("left", "right"))
        counts += [len(ordered) - right, right - left]
    return Ranks(np.array([len(scores)]), np.array([len(true)]), *counts)


def _reciprocal_of_first(above: int, tied: int, true: int) -> float:
    """The mean of 1 / rank for the first of `true` links that are shuffled among `tied` places."""
    skipped = np.arange(tied - true + 1)
    is_true = true / (tied - skipped)
    is_reached = np.concatenate([[1], np.cumprod(1 - is_true[:-1])])
    return float(np.sum(is_reached * is_true / (above + 1 + skipped)))
