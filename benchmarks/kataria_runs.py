"""The fits behind Figure 2 of Kataria, Mitra and Bhatia (2010). Finished cells are kept, so a run resumes."""

import time
from collections.abc import Sequence

import numpy as np
import pandas as pd

import citezoo
from benchmarks.data import WORK
from citezoo.inference import sample
from citezoo.inference.runs.warmup import TRACE_EVERY

MODELS = ("link-lda", "link-plsa-lda", "cite-lda", "cite-plsa-lda")
TOPICS, RADIUS, RADII = (10, 25, 50), 10, (3, 6, 15)
MODEL_TOPICS = {"aan": TOPICS, "webkb": TOPICS, "peps": (10, 25)}
RADIUS_TOPICS = {"aan": TOPICS, "webkb": (25,), "peps": ()}
"""The numbers of topics at which each corpus gets the other radii too."""
MEASURES = ["log_likelihood", "kataria_log_likelihood", "worst_rank", "map"]
PROTOCOL = {"repeats": 5, "share": 0.3, "estimator": "kataria", "candidates": "cited"}
SCHEDULE = {"chains": 1, "warmup": 120, "draws": 30}
TIMED_SWEEPS, TIMED_SEEDS, SETTLED = 250, 3, 0.02


def priors(topics: int) -> dict[str, float]:
    """Those of the authors' public code."""
    return {"doc_topics": 50 / topics, "topic_words": 0.01, "topic_links": 0.01}


def held_out_scores(name: str, corpus: citezoo.Corpus, threads: int | None) -> pd.DataFrame:
    """A row for each method, setting and split, and a column for each measure."""

    def scores(models: Sequence[str], topics: int, radius: int | Sequence[int]) -> pd.DataFrame:
        settings = PROTOCOL | SCHEDULE | {"priors": priors(topics), "radius": radius, "threads": threads}
        return citezoo.evaluate(corpus, models, topics, out=WORK / "kataria", **settings).scores

    parts = [scores(MODELS, topics, RADIUS) for topics in MODEL_TOPICS[name]]
    parts += [scores(["cite-plsa-lda"], topics, RADII).dropna() for topics in RADIUS_TOPICS[name]]
    found = pd.concat(parts).drop_duplicates()
    wide = found.pivot(index=["method", "topics", "radius", "split"], columns="measure", values="value")
    return wide[MEASURES].reset_index()


def convergence_times(corpus: citezoo.Corpus) -> pd.DataFrame:
    """The CPU seconds until the log joint is within `SETTLED` nats a token of its level at the end."""
    rows = []
    for model in MODELS:
        sample(model, corpus, 2, chains=1, warmup=1, draws=1)  # so that compilation is not timed
    for topics in TOPICS:
        for seed in range(TIMED_SEEDS):
            for model in MODELS:
                started = time.process_time()
                settings = {"chains": 1, "warmup": TIMED_SWEEPS, "draws": 1, "seed": seed, "threads": 1}
                posterior = sample(model, corpus, topics, priors=priors(topics), **settings)
                pace = (time.process_time() - started) / TIMED_SWEEPS
                trace = posterior.warmup_lp[0] / posterior.schema.tokens
                enough = trace[-3:].mean() - SETTLED
                sweeps = TRACE_EVERY * (1 + np.argmax(trace >= enough))
                rows.append([model, topics, seed, sweeps, sweeps * pace])
    return pd.DataFrame(rows, columns=["method", "topics", "seed", "sweeps", "seconds"])
