"""All that a report says, as data. Nothing here draws, so `--format json` needs no plotting library."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from citezoo.evaluation import topics
from citezoo.evaluation.convergence.diagnosis import diagnose, records
from citezoo.evaluation.predictive import predictive_check
from citezoo.inference import TOPIC_WORDS, Posterior
from citezoo.models.priors import priors_to_plain

WORDS, DOCUMENTS, NEIGHBOURS = 14, 5, 5


class Findings:
    def __init__(self, posterior: Posterior) -> None:
        self.posterior, self.diagnosis = posterior, diagnose(posterior)
        self.checks = [predictive_check(posterior, table) for table in posterior.schema.footprints]

    @cached_property
    def topics(self) -> list[dict[str, Any]]:
        """Each topic with its words, its typical and most cited documents, and its linked topics."""
        posterior = self.posterior
        lists = {"documents": topics.top_documents(posterior, DOCUMENTS)}
        if TOPIC_WORDS in posterior.tables:
            lists["words"] = topics.top_words(posterior, WORDS)
        if len(posterior.corpus.links):
            flows = topics.topic_citations(posterior)
            lists["most_cited"] = topics.top_cited(posterior, DOCUMENTS)
            lists["cites"], lists["cited_by"] = (topics.neighbours(x, NEIGHBOURS) for x in (flows, flows.T))
        described = [
            {
                "topic": topic,
                "share": float(posterior.shares[topic]),
                "stability": float(posterior.stability[topic]),
                "found_by": np.flatnonzero(posterior.found[:, topic]).tolist(),
                **{name: [] for name in ("words", "documents", "most_cited", "cites", "cited_by")},
            }
            for topic in range(posterior.topics)
        ]
        for name, table in lists.items():
            for row in records(table):
                described[row.pop("topic")][name].append(row)
        return described

    @property
    def checked(self) -> pd.DataFrame:
        """The statistics of all predictive checks."""
        return pd.concat([check.summary() for check in self.checks]) if self.checks else pd.DataFrame()

    @property
    def settings(self) -> dict[str, Any]:
        posterior = self.posterior
        return {
            "model": posterior.settings.model,
            "engine": posterior.settings.engine,
            "topics": posterior.topics,
            "chains": posterior.chains,
            "warmup": posterior.warmup,
            "draws": posterior.stats["lp"].shape[1],
            "thin": posterior.schedule.thin,
            "seed": posterior.schedule.seed,
        }

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data for JSON, beginning with the verdict."""
        posterior = self.posterior
        return self.diagnosis.to_dict() | {
            "topics": self.topics,
            "predictive_checks": records(self.checked),
            "corpus": posterior.corpus.summary(),
            "settings": self.settings,
            "options": {name: repr(value) for name, value in posterior.settings.options.items()},
            "priors": priors_to_plain(posterior.settings.priors),
            "versions": posterior.versions,
        }
