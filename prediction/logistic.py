"""The two logistic regressions of Tanner and Charniak (2015): Logit-Expanded and WSIC."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus.checks import whole_number
from citezoo.prediction import papers
from citezoo.prediction.library import Library
from citezoo.prediction.ranker import Causes, Ranker
from citezoo.prediction.store import Weights
from citezoo.prediction.view import View

if TYPE_CHECKING:
    import pandas as pd

NEGATIVES_PER_LINK = 5
REPORTS = 3000
EVERY = slice(None)
LOGIT_FEATURES = ("topics", *papers.logit_columns(False))
WSIC_FEATURES = tuple(papers.WSIC_COLUMNS)

Blocks = dict[str, NDArray[np.float32]]
"""For each feature, pairs × its columns."""


class Logistic(Ranker):
    """L2-regularised logistic regression on each link, against five cited documents drawn at random.

    The score is the log-odds. A training document's own links are left out of its features.
    """

    def __init__(self, library: Library, design: tuple, features: Iterable[str], known: tuple) -> None:
        """`design` is the name, the number of reports and the seed, with all else that shapes the pairs."""
        super().__init__(library)
        self.design, chosen = design, {features} if isinstance(features, str) else set(features)
        if not chosen or chosen - set(known):
            raise ValueError(f"`features` should be some of {', '.join(known)}, not {sorted(chosen)}.")
        self.features = [name for name in known if name in chosen]

    @property
    def reads(self) -> frozenset[str]:
        return frozenset({"links", "authors", "years"})

    @abstractmethod
    def blocks(self, view: View, rows: NDArray | slice) -> Blocks:
        """Every feature of these documents."""

    @cached_property
    def weights(self) -> Weights:
        """The weights of each feature's columns, in the features' own units, and the "intercept"."""
        return self.library.store.fetch([*self.design, self.features], self._train)

    def _score(self, view: View) -> NDArray:
        blocks = self.blocks(view, EVERY)
        return self.weights["intercept"] + sum(blocks[name] @ self.weights[name] for name in self.features)

    def causes(self, view: View, spot: int | None, rows: NDArray) -> Causes:
        blocks = self.blocks(self.focus(view, spot), EVERY)
        terms = {name: blocks[name] @ self.weights[name] for name in self.features}
        return {name: term[rows] - term.mean() for name, term in terms.items()}

    def _train(self) -> Weights:
        from sklearn.linear_model import LogisticRegression

        blocks, linked = self.pairs()
        # The topics share one scale, so that their weights can be compared.
        scales = {name: float(blocks[name].std()) or 1 for name in self.features}
        columns = np.hstack([blocks[name] / scale for name, scale in scales.items()], dtype=np.float64)
        regression = LogisticRegression(C=1, solver="newton-cholesky").fit(columns, linked)
        ends = np.cumsum([blocks[name].shape[1] for name in scales])
        parts = zip(scales.items(), np.split(regression.coef_[0], ends[:-1]), strict=True)
        weights = {name: (part / scale).astype(np.float32) for (name, scale), part in parts}
        return weights | {"intercept": regression.intercept_}

    def pairs(self) -> tuple[Blocks, NDArray[np.bool_]]:
        """The training pairs with all their features, and which are links."""
        if self.design not in self.library.cache:
            self.library.cache[self.design] = self._draw_pairs()
        return self.library.cache[self.design]

    def _draw_pairs(self) -> tuple[Blocks, NDArray[np.bool_]]:
        (name, reports, seed, *_), corpus = self.design, self.library.corpus
        rng = np.random.default_rng(seed)
        citing, sources = (np.unique(end) for end in corpus.links.T)
        found, linked = [], []
        for row in rng.permutation(citing)[:reports]:
            query = corpus.query(row)
            others = np.setdiff1d(sources, [row, *query.cites], assume_unique=True)
            wanted = min(NEGATIVES_PER_LINK * len(query.cites), len(others))
            rows = np.concatenate([query.cites, rng.choice(others, wanted, replace=False)])
            found.append(self.blocks(View.of(self.library, replace(query, cites=query.cites[:0])), rows))
            linked += [True] * len(query.cites) + [False] * wanted
        if all(linked):
            raise ValueError(f"The corpus has too few links to train {name}. The default ranker needs none.")
        return {each: np.vstack([blocks[each] for blocks in found]) for each in found[0]}, np.array(linked)


def single_columns(columns: papers.Columns, view: View, rows: NDArray | slice) -> Blocks:
    return {name: column(view)[rows, None].astype(np.float32) for name, column in columns.items()}


class LogitExpanded(Logistic):
    """LDA-Bayes, each topic's difference, and six features of authors, years, titles and citation counts.

    Args:
        features: Some of `LOGIT_FEATURES`. Rankers on one library share their training pairs.
        previously: Which of the authors' other works count as citing "previously": those of the
            query's year and "earlier", or those of "any" year, as in the authors' own code.
        reports: The most citing documents to train on.
    """

    def __init__(
        self,
        library: Library,
        features: Iterable[str] = LOGIT_FEATURES,
        previously: Literal["earlier", "any"] = "earlier",
        reports: int = REPORTS,
        seed: int = 0,
    ) -> None:
        if previously not in ("earlier", "any"):
            raise ValueError(f"`previously` should be 'earlier' or 'any', not {previously!r}.")
        design = ("logit-expanded", whole_number("reports", reports, 1), seed, previously)
        super().__init__(library, design, features, LOGIT_FEATURES)
        self._columns = papers.logit_columns(previously == "any")

    def blocks(self, view: View, rows: NDArray | slice) -> Blocks:
        return single_columns(self._columns, view, rows) | {"topics": papers.topic_differences(view, rows)}

    def topic_importance(self) -> "pd.Series":
        """Each topic's weight, the most important first.

        The lower the weight, the more a difference in that topic speaks against a citation.
        """
        import pandas as pd

        if "topics" not in self.features:
            raise ValueError("Topic importance needs the feature 'topics'.")
        return (
            pd.Series(self.weights["topics"], name="weight").rename_axis("topic").sort_values(kind="stable")
        )


class Wsic(Logistic):
    """Ten features from "Who should I cite" (Bethard and Jurafsky 2010).

    See `LogitExpanded` for the options.
    """

    def __init__(
        self, library: Library, features: Iterable[str] = WSIC_FEATURES, reports: int = REPORTS, seed: int = 0
    ) -> None:
        super().__init__(
            library, ("wsic", whole_number("reports", reports, 1), seed), features, WSIC_FEATURES
        )

    def blocks(self, view: View, rows: NDArray | slice) -> Blocks:
        return single_columns(papers.WSIC_COLUMNS, view, rows)
