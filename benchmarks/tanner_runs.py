"""The experiments of Tanner and Charniak (2015) on the ACL Anthology Network. Each returns a small table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from benchmarks.data import corpus
from benchmarks.tanner_fits import stages
from citezoo.corpus.splits import Case, hide_links
from citezoo.evaluation.measures import Ranks, estimate, rank_cases, topic_coherence
from citezoo.evaluation.topics import overview
from citezoo.inference import Posterior
from citezoo.prediction import LOGIT_FEATURES, WSIC_FEATURES, Library, make_ranker
from citezoo.prediction.logistic import EVERY
from citezoo.prediction.view import View

DEPTH, CURVE_DEPTH = 50, 200
SWEEPS = {("lda", "learned"): 300, ("lda", "fixed"): 200, ("link-lda", "learned"): 200}
METADATA = [name for name in LOGIT_FEATURES if name not in ("lda-bayes", "topics")]
ABLATIONS = {
    "logit-expanded": LOGIT_FEATURES,
    "metadata only": METADATA,
    **{f"add {name}": {"lda-bayes", name} for name in LOGIT_FEATURES if name != "lda-bayes"},
    **{f"remove {name}": set(LOGIT_FEATURES) - {name} for name in LOGIT_FEATURES},
}
WSIC = {"wsic": WSIC_FEATURES, "wsic without terms-citing": set(WSIC_FEATURES) - {"terms-citing"}}


class Experiments:
    """A tenth of the links is hidden, and each citing paper ranks all papers that anything cites."""

    def __init__(self) -> None:
        self.corpus = corpus("aan")
        self.split = hide_links(self.corpus, 0.1, seed=0)
        self.candidates = np.bincount(self.corpus.links[:, 1], minlength=len(self.corpus)) > 0

    def posteriors(self, model: str, alpha: str) -> Iterable[Posterior]:
        """After each stage. LDA reads no links, so its one fit of the whole corpus serves any split."""
        seen = self.corpus if model == "lda" else self.split.train
        for fit in stages(model, seen, SWEEPS[model, alpha], alpha):
            yield replace(fit.posterior, corpus=self.split.train)

    @cached_property
    def library(self) -> Library:
        return Library(list(self.posteriors("lda", "learned"))[-1])

    def rank(self, name: str, library: Library, cases: Sequence[Case] | None = None, **options: str) -> Ranks:
        ranker = make_ranker(name, library, **options)
        return rank_cases(ranker.score, cases or self.split.cases, self.candidates)

    def rank_variants(self, name: str, variants: Mapping[str, Iterable[str]]) -> dict[str, Ranks]:
        """A logistic ranker with several sets of features, which are computed only once for each query."""
        rankers = {label: make_ranker(name, self.library, features=used) for label, used in variants.items()}
        found: dict[str, list[Ranks]] = {label: [] for label in rankers}
        for case in self.split.cases:
            blocks = rankers[name].blocks(View.of(self.library, case.query), EVERY)
            for label, ranker in rankers.items():
                scores = sum(blocks[feature] @ ranker.weights[feature] for feature in ranker.features)
                found[label].append(rank_cases(partial(_given, scores), [case], self.candidates))
        return {label: Ranks.concatenate(parts) for label, parts in found.items()}

    @cached_property
    def ranks(self) -> dict[str, Ranks]:
        plain = ("lda-bayes", "lda-bayes-uniform", "most-cited", "tfidf")
        return {
            **{name: self.rank(name, self.library) for name in plain},
            "link-lda": self.rank("model", Library(list(self.posteriors("link-lda", "learned"))[-1])),
            "logit-expanded, any year": self.rank("logit-expanded", self.library, previously="any"),
            **self.rank_variants("wsic", WSIC),
            **self.rank_variants("logit-expanded", ABLATIONS),
        }

    def systems(self) -> pd.DataFrame:
        """Tables 4 and 5: each system's measures, and its paired gain in recall over two references."""
        recalls, rows = {name: ranks.recall(DEPTH) for name, ranks in self.ranks.items()}, {}
        for name, ranks in self.ranks.items():
            row = {"precision": ranks.precision(DEPTH).mean(), "f": ranks.f_score(DEPTH).mean()}
            row |= interval("recall", recalls[name])
            for reference in ("lda-bayes", "logit-expanded"):
                row |= interval(f"over {reference}", recalls[name] - recalls[reference])
            rows[name] = row
        return pd.DataFrame(rows).T.rename_axis("system")

    def curves(self, names: Iterable[str]) -> pd.DataFrame:
        """Figures 3 and 4."""
        depths = [*range(1, 10), *range(10, CURVE_DEPTH + 1, 10)]
        return pd.concat(
            {name: self.ranks[name].curve(CURVE_DEPTH).loc[depths] for name in names}, names=["system"]
        )

    def topics(self) -> pd.DataFrame:
        """Tables 6 and 7: each topic's weight and coherence, the most important first."""
        posterior = self.library.posterior
        weights = make_ranker("logit-expanded", self.library).topic_importance()
        described = overview(posterior, words=6)[["share", "words"]]
        return weights.to_frame().join([topic_coherence(posterior)[["pmi", "mimno"]], described])

    def settings(self) -> pd.DataFrame:
        """How recall depends on the prior and the number of sweeps, on every third query."""
        rows = {}
        for model, alpha in SWEEPS:
            for posterior in self.posteriors(model, alpha):
                name = "lda-bayes" if model == "lda" else "model"
                ranks = self.rank(name, Library(posterior), self.split.cases[::3])
                sweeps = posterior.warmup + posterior.schedule.draws
                rows[model, alpha, sweeps] = interval("recall", ranks.recall(DEPTH))
        return pd.DataFrame(rows).T.rename_axis(["model", "alpha", "sweeps"])


def interval(name: str, values: np.ndarray) -> dict[str, float]:
    mean, low, high, _ = estimate(values)
    return {name: mean, f"{name} low": low, f"{name} high": high}


def _given(scores: np.ndarray, _: object) -> np.ndarray:
    return scores[None]
