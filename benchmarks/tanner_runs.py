"""The experiments of Tanner and Charniak (2015) on the ACL Anthology Network. Each returns a small table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from benchmarks.data import corpus
from benchmarks.tanner_fits import stages
from citezoo import Corpus
from citezoo.corpus.splits import hide_links
from citezoo.evaluation.measures import Ranks, estimate, rank_cases, topic_coherence
from citezoo.evaluation.topics import overview
from citezoo.inference import Posterior
from citezoo.prediction import LOGIT_FEATURES, WSIC_FEATURES, Library, make_ranker
from citezoo.prediction.logistic import EVERY
from citezoo.prediction.view import View

DEPTH, CURVE_DEPTH = 50, 200
QUERIES, SMALL = 2_500, 1_000
SWEEPS = {"lda": 300, "link-lda": 200}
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

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.split = corpus, hide_links(corpus, 0.1, seed=0)
        self.candidates = np.bincount(corpus.links[:, 1], minlength=len(corpus)) > 0
        sampled = np.random.default_rng(0).permutation(len(self.split.cases))[:QUERIES]
        self.cases = [self.split.cases[number] for number in np.sort(sampled)]

    def posteriors(self, model: str, alpha: str, sweeps: int) -> dict[int, Posterior]:
        """By sweeps done. LDA reads no links, so its one fit of the whole corpus serves any split."""
        fits = stages(model, self.corpus if model == "lda" else self.split.train, sweeps, alpha)
        return {fit.run.sweeps: replace(fit.posterior, corpus=self.split.train) for fit in fits}

    def final(self, model: str) -> Library:
        return Library(self.posteriors(model, "learned", SWEEPS[model])[SWEEPS[model]])

    @cached_property
    def library(self) -> Library:
        return self.final("lda")

    def rank(self, name: str, library: Library, **options: str) -> Ranks:
        return rank_cases(make_ranker(name, library, **options).score, self.cases, self.candidates)

    def rank_variants(self, name: str, variants: Mapping[str, Iterable[str]]) -> dict[str, Ranks]:
        """A logistic ranker with several sets of features, which are computed only once for each query."""
        rankers = {label: make_ranker(name, self.library, features=used) for label, used in variants.items()}
        found: dict[str, list[Ranks]] = {label: [] for label in rankers}
        for case in self.cases:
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
            "link-lda": self.rank("model", self.final("link-lda")),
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

    def by_sweeps(self, model: str, alpha: str, sweeps: Sequence[int]) -> pd.DataFrame:
        """The recall of LDA-Bayes, or of Link-LDA's own ranking, after each of these numbers of sweeps."""
        name, rows = "lda-bayes" if model == "lda" else "model", {}
        for done, posterior in self.posteriors(model, alpha, max(sweeps)).items():
            if done in sweeps:
                rows[done] = interval("recall", self.rank(name, Library(posterior)).recall(DEPTH))
        return pd.DataFrame(rows).T


def settings(full: Experiments) -> pd.DataFrame:
    """What the prior, the sweeps and the reference lists do to recall."""
    degree = np.bincount(full.corpus.links.ravel(), minlength=len(full.corpus))
    ids = [full.corpus.ids[row] for row in np.sort(np.argsort(-degree, kind="stable")[:SMALL])]
    small, with_references = (
        Experiments(each.subset([each.row(id) for id in ids]))
        for each in (full.corpus, corpus("aan", keep_references=True))
    )
    runs = {
        ("all", "lda", "fixed"): (full, [200]),
        ("all", "lda", "learned"): (full, [100, 200, 300]),
        ("all", "link-lda", "learned"): (full, [100, 200]),
        (f"{SMALL} most linked", "lda", "learned"): (small, [100, 300, 1500]),
        (f"{SMALL} most linked, with reference lists", "lda", "learned"): (with_references, [300]),
    }
    tables = {key: data.by_sweeps(*key[1:], sweeps) for key, (data, sweeps) in runs.items()}
    return pd.concat(tables, names=["papers", "model", "alpha", "sweeps"])


def interval(name: str, values: np.ndarray) -> dict[str, float]:
    mean, low, high, _ = estimate(values)
    return {name: mean, f"{name} low": low, f"{name} high": high}


def _given(scores: np.ndarray, _: object) -> np.ndarray:
    return scores[None]
