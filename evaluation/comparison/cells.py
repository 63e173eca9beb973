"""One task of a comparison: fit one model to one split, and take every measure that applies."""

import json
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from citezoo.corpus import Corpus
from citezoo.corpus.splits import Split
from citezoo.evaluation.comparison.design import ESTIMATORS, Design
from citezoo.evaluation.comparison.methods import Method
from citezoo.evaluation.measures import completion, kataria, label_nmi, rank_cases, topic_coherence
from citezoo.inference import TOPIC_WORDS, Posterior, sample
from citezoo.prediction import Library, has_link_probability, make_ranker

CPU_SECONDS = "cpu_seconds"


@dataclass(frozen=True)
class Cell:
    """Its result depends on nothing but these fields and the corpus, so it may run anywhere."""

    design: Design
    split: int
    radius: int
    rankers: tuple[Method, ...]
    model: Method | None = None
    """None for the rankers that need no topics."""

    @property
    def seed(self) -> int:
        return self.design.seed + self.split

    def key(self, corpus: Corpus) -> str:
        """A name for its saved result."""
        design = asdict(self.design)
        if self.design.split != "folds":
            del design["repeats"]  # so that more repeats build on the earlier ones
        methods = [(each.label, each.identity) for each in (self.model, *self.rankers) if each]
        parts = [corpus.fingerprint, design, self.split, self.radius, methods]
        return sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()[:32]

    def run(self, corpus: Corpus, cores: int = 1) -> pd.DataFrame:
        """A row for each method, measure and unit. A unit is a query, or else the whole fit."""
        # Sums round differently when BLAS splits them, and the cells already share the cores.
        with threadpool_limits(1):
            parts = list(self._measure(corpus, cores))
        rows = pd.concat(parts, ignore_index=True) if parts else measured("", "", [])
        topics = pd.array([self.model and self.model.topics] * len(rows), "Int64")
        return rows.assign(topics=topics, radius=self.radius, split=self.split)

    def _measure(self, corpus: Corpus, cores: int) -> Iterator[pd.DataFrame]:
        split = self.design.make_split(corpus.with_radius(self.radius), self.split)
        if self.model is None:
            yield from self._rank(corpus, split, split.train, {each.label: each for each in self.rankers})
            return
        label, started = self.model.label, time.process_time()
        settings: dict[str, Any] = {"seed": self.seed, "topics": self.model.topics, **self.model.settings}
        # More threads than chains would split a chain, and change its draws.
        posterior = sample(self.model.target, split.train, **settings, threads=min(cores, settings["chains"]))
        yield measured(label, CPU_SECONDS, [time.process_time() - started])
        yield from self._describe(label, split, posterior)
        own = Method(label, "model" if has_link_probability(posterior) else "lda-bayes")
        others = {f"{label} + {each.label}": each for each in self.rankers}
        yield from self._rank(corpus, split, posterior, {label: own} | others)

    def _describe(self, label: str, split: Split, posterior: Posterior) -> Iterator[pd.DataFrame]:
        has_words = TOPIC_WORDS in posterior.tables
        if has_words and self.design.split != "links":
            queries = [case.query for case in split.cases]
            for name, estimator in {"completion": completion, "kataria": kataria}.items():
                if name in ("completion", self.design.estimator):
                    found = estimator(posterior, queries, self.seed)
                    yield measured(label, ESTIMATORS[name], found.totals / found.tokens.clip(1), found.tokens)
        if has_words and len(split.train.vocabulary) > 1:
            chains = [topic_coherence(posterior, chain=chain) for chain in range(posterior.chains)]
            for measure, value in pd.concat(chains).mean().items():
                yield measured(label, measure, [value])
        if len(set(split.train.labels) - {None}) > 1:
            yield measured(label, "nmi", [label_nmi(posterior.doc_topics, split.train.labels)])

    def _rank(
        self, corpus: Corpus, split: Split, source: Corpus | Posterior, rankers: dict[str, Method]
    ) -> Iterator[pd.DataFrame]:
        if not (cases := split.linked_cases):
            return
        library, candidates = Library(source), self.design.candidate_mask(corpus, split.train)
        for label, method in rankers.items():
            ranker = make_ranker(method.target, library, **method.settings)
            ranks = rank_cases(ranker.score, cases, candidates)
            for measure, values in ranks.measures(self.design.k).items():
                yield measured(label, measure, values)


def measured(method: str, measure: str, values: ArrayLike, weights: ArrayLike = 1) -> pd.DataFrame:
    numbers = {"value": np.asarray(values, float), "weight": np.asarray(weights, float)}
    return pd.DataFrame({"method": method, "measure": measure, **numbers})
