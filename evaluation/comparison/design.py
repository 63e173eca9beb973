"""How a comparison splits the corpus, and what it measures on each split."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Corpus
from citezoo.corpus.checks import check_choice, whole_number
from citezoo.corpus.splits import Split, by_time, hide_links, hold_out, k_fold
from citezoo.evaluation.measures import rank_scores

SPLITS = ("documents", "folds", "links", "time")
# The measure that each estimator of the held-out likelihood gives.
ESTIMATORS = {"completion": "log_likelihood", "kataria": "kataria_log_likelihood"}
SHARES = {"documents": 0.3, "links": 0.1, "time": 0.3}
REPEATS = 5


@dataclass(frozen=True)
class Design:
    """The protocol that all methods share. `evaluate` takes each field as a keyword."""

    split: str = "documents"
    """Hold out random "documents", "folds" of them or the latest in "time", or hide "links"."""
    repeats: int | None = None
    """How many splits or folds: five by default, and always one by time."""
    share: float | None = None
    """How much is held out: by default 30% of the documents or 10% of the links."""
    year: int | None = None
    """The first year that the split by time holds out, in place of `share`."""
    seed: int = 0
    """Split n, and each fit to it, takes `seed + n`. Folds all come from `seed`."""
    k: tuple[int, ...] = (10, 50)
    """The depths of recall, precision, F and nDCG."""
    estimator: str = "completion"
    """With "kataria", adds that paper's estimate of the likelihood to that by document "completion"."""
    candidates: str = "all"
    """Rank "all" training documents, or only those "cited" somewhere in the whole corpus."""

    def __post_init__(self) -> None:
        check_choice("split", self.split, SPLITS)
        check_choice("estimator", self.estimator, ESTIMATORS)
        check_choice("candidates", self.candidates, ("all", "cited"))
        if self.year is not None and (self.split != "time" or self.share is not None):
            raise ValueError("`year` belongs to the split by time, where it takes the place of `share`.")
        if self.split == "folds" and self.share is not None:
            raise ValueError("Folds have no `share`. Give their number as `repeats`.")
        if self.split == "time" and self.repeats not in (None, 1):
            raise ValueError("There is only one split by time, so it has no `repeats`.")
        if self.repeats is not None:
            whole_number("repeats", self.repeats, 1)
        vars(self).update(seed=whole_number("seed", self.seed, 0), k=whole_numbers("k", self.k, 1))

    @classmethod
    def take(cls, options: dict[str, Any]) -> Self:
        """Remove the design's own keywords from `options`, and build it from them."""
        return cls(**{each.name: options.pop(each.name) for each in fields(cls) if each.name in options})

    @property
    def splits(self) -> int:
        return 1 if self.split == "time" else self.repeats or REPEATS

    @property
    def test_share(self) -> float:
        return SHARES.get(self.split, 1 / self.splits) if self.share is None else self.share

    def make_split(self, corpus: Corpus, number: int) -> Split:
        """The split that every method meets as its `number`."""
        if self.split == "time":
            return by_time(corpus, self.test_share, year=self.year)
        if self.split == "folds":
            return next(islice(k_fold(corpus, self.splits, seed=self.seed), number, None))
        make = hide_links if self.split == "links" else hold_out
        return make(corpus, self.test_share, seed=self.seed + number)

    def candidate_mask(self, corpus: Corpus, train: Corpus) -> NDArray[np.bool_]:
        """Which training documents are ranked. Only the scorer may know this."""
        is_cited = corpus.citation_counts > 0
        return is_cited[[corpus.row(id) for id in train.ids]] | (self.candidates == "all")

    def check_measure(self, measure: str) -> None:
        """Refuse, before anything is fitted, a measure that this design never takes."""
        of_words = (
            () if self.split == "links" else {"log_likelihood", "perplexity", ESTIMATORS[self.estimator]}
        )
        of_links = rank_scores([[0]], [[0]]).measures(self.k)
        check_choice("measure", measure, [*sorted(of_words), *of_links, "pmi", "npmi", "mimno", "nmi"])

    def __str__(self) -> str:
        if self.split == "folds":
            return f"{self.splits} folds of the documents"
        if self.split == "time":
            latest = f"about {self.test_share:.0%}" if self.year is None else f"from {self.year} on"
            return f"the latest documents, {latest}"
        times = "one split" if self.splits == 1 else f"{self.splits} splits"
        return f"{times} with {self.test_share:.0%} of the {self.split} held out"


def whole_numbers(name: str, values: Any, lowest: int) -> tuple[int, ...]:
    """One number or several, in rising order and each once."""
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if not listed:
        raise ValueError(f"`{name}` needs at least one value.")
    return tuple(sorted({whole_number(name, value, lowest) for value in listed}))
