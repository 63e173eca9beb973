"""What each prior gains and costs on real corpora.

    python -m benchmarks.priors [defaults] [families] [overhead] [ctm]

`ctm` needs tomotopy.
"""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import citezoo
from benchmarks.data import RESULTS, ROOT, corpus
from citezoo import priors
from citezoo.corpus.splits import hold_out
from citezoo.evaluation.measures import completion
from citezoo.inference import Posterior, sample
from citezoo.inference.gibbs.engine import Gibbs
from citezoo.inference.tracing.reader import read_structure
from citezoo.inference.updates.update import LEARNING_SWEEPS

TOPICS, CTM_SWEEPS = 20, (50, 100, 200, 400)
# Splits with this seed serve only to choose the defaults. Every other benchmark starts from seed 0.
VALIDATION_SEED = 100
CANDIDATES = {
    "doc_topics": (0.3,),
    "topic_words": (0.05, 0.1),
    "topic_links": (0.1,),
}
STARTING_POINT = {"doc_topics": 0.1, "topic_words": 0.01, "topic_links": 0.01}
SAMPLED = {"doc_topics": priors.SampledDirichlet(per_topic=True), "topic_words": priors.SampledDirichlet()}


def defaults() -> Iterator[dict]:
    """Vary one table's concentration at a time."""
    candidates = {"start": STARTING_POINT} | {
        f"{table} {value}": STARTING_POINT | {table: value}
        for table in CANDIDATES
        for value in CANDIDATES[table]
    }
    for name in ("cora", "citeseer", "scipy"):
        schedule = {"chains": 2, "warmup": 200, "draws": 50, "seed": VALIDATION_SEED}
        compared = citezoo.compare_priors("cite-lda", corpus(name), candidates, TOPICS, threads=1, **schedule)
        table = compared.table[["log_likelihood", "gain", "npmi", "recall@10"]]
        yield from table.reset_index().assign(corpus=name).to_dict("records")


def families() -> Iterator[dict]:
    candidates = {
        "default": {},
        "sampled concentrations": SAMPLED,
        "frequency base": {"topic_words": priors.SampledDirichlet(base="frequency")},
        "stick-breaking": {"doc_topics": priors.StickBreaking()},
        "logistic normal": {"doc_topics": priors.LogisticNormal()},
    }
    schedule = {"chains": 2, "warmup": 400, "draws": 100}
    compared = citezoo.compare_priors("lda", corpus("scipy"), candidates, TOPICS, threads=1, **schedule)
    compared.plot()[0].figure.savefig(ROOT / "docs/images/priors.png", dpi=110)
    yield from compared.table.reset_index().to_dict("records")


def overhead(rounds: int = 10, sweeps: int = 2 * LEARNING_SWEEPS.step) -> Iterator[dict]:
    """The time of a sweep. The two chains take turns, so that both meet the same noise."""
    for name, topics in (("cora", 20), ("scipy", 20), ("peps", 20), ("peps", 125)):
        texts, seconds = corpus(name), np.zeros((rounds + 4, 2))
        structures = [
            read_structure(partial(citezoo.models.lda, texts, topics, x), texts) for x in ({}, SAMPLED)
        ]
        chains = [Gibbs(structure).start(np.zeros(2, np.uint32)) for structure in structures]
        for turn, number in np.ndindex(seconds.shape):
            started = time.process_time()
            for sweep in range(turn * sweeps, (turn + 1) * sweeps):
                chains[number].step(sweep)
            seconds[turn, number] = time.process_time() - started
        fixed, sampled = np.median(seconds[-rounds:], axis=0) / sweeps * 1e3
        yield {
            "corpus": name,
            "topics": topics,
            "fixed ms": fixed,
            "sampled ms": sampled,
            "added": sampled / fixed - 1,
        }


def ctm() -> Iterator[dict]:
    """Held-out likelihood against the CPU time of the fit, on one core."""
    import tomotopy

    split = hold_out(corpus("peps"))
    train, queries = split.train, [case.query for case in split.cases]
    declared = {"doc_topics": priors.LogisticNormal()}
    fit = partial(sample, "lda", train, TOPICS, priors=declared, chains=1, threads=1)
    fit(warmup=1, draws=1)  # loads the compiled code
    for sweeps in CTM_SWEEPS:
        started = time.process_time()
        ours = fit(warmup=sweeps - sweeps // 5, draws=sweeps // 5)
        seconds = time.process_time() - started
        yield {
            "library": "citezoo",
            "sweeps": sweeps,
            "seconds": seconds,
            "held out": completion(ours, queries).per_token,
        }

    peer = tomotopy.CTModel(k=TOPICS, eta=priors.DEFAULT_PRIORS["topic_words"], seed=0)
    for words in np.split(train.words, train.offsets[1:-1]):
        peer.add_doc([train.vocabulary[word] for word in words])
    seconds = 0.0
    for sweeps in CTM_SWEEPS:
        started = time.process_time()
        peer.train(sweeps - peer.global_step, workers=1)
        seconds += time.process_time() - started
        scores = [completion(theirs, queries).per_token for theirs in _as_posteriors(peer, ours)]
        yield {"library": "tomotopy", "sweeps": sweeps, "seconds": seconds, "held out": max(scores)}


def _as_posteriors(peer, like: Posterior) -> list[Posterior]:
    """The peer's topics, to be scored as ours are: under its own normal, and under the default Dirichlet."""
    words = np.full((len(like.corpus.vocabulary), TOPICS), 1e-12, np.float32)
    words[like.corpus.word_ids(peer.used_vocabs)] = np.transpose(
        [peer.get_topic_word_dist(k) for k in range(TOPICS)]
    )
    tables = like.tables | {"topic_words": words[None]}
    normal = {"doc_topics_effects": peer.prior_mean[None], "doc_topics_covariance": peer.prior_cov}
    dirichlet = {"doc_prior": np.full((1, 1, TOPICS), priors.DEFAULT_PRIORS["doc_topics"], np.float32)}
    return [
        replace(like, tables=tables, draws={name: x[None, None] for name, x in normal.items()}),
        replace(like, tables=tables | dirichlet, settings=replace(like.settings, priors={})),
    ]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (defaults, families, overhead, ctm)}
    for name in sys.argv[1:] or parts:
        table = pd.DataFrame(parts[name]()).round(3)
        table.to_csv(RESULTS / f"priors_{name}.csv", index=False)
        print(table.to_string(index=False), flush=True)
