"""Effective samples per second of collapsed Gibbs beside NUTS, and what each engine gives for its time.

Times are CPU seconds of the whole process, so they hold on a busy machine.
"""

import time
from collections.abc import Callable, Iterator

import click
import numpy as np
import pandas as pd
from arviz_stats import ess

import citezoo
from benchmarks import data
from citezoo.corpus import splits
from citezoo.evaluation.measures import completion

# NUTS diverges at much smaller concentrations.
SMOOTH_PRIORS = {"doc_topics": 0.5, "topic_words": 0.5, "topic_links": 0.5}
LENGTHS = {
    "gibbs": {"warmup": 2_000, "draws": 4_000, "thin": 5},
    "nuts": {"warmup": 300, "draws": 500, "thin": 1},
}
FITS = [
    ("gibbs", {}, {"warmup": 300, "draws": 100}),
    ("blocked", {}, {"warmup": 300, "draws": 100}),
    ("svi", {}, {}),
    ("em", {}, {}),
    ("gibbs", {"doc_topics": "logistic-normal"}, {"warmup": 300, "draws": 100}),
    ("svi", {"doc_topics": "logistic-normal"}, {}),
]


def timed(
    work: Callable[..., citezoo.Fit], *arguments: object, **settings: object
) -> tuple[citezoo.Fit, float]:
    started = time.process_time()
    return work(*arguments, **settings), time.process_time() - started


def mixing() -> Iterator[dict]:
    """Link-LDA on the 200 best-connected documents of Cora. Only the draws are timed."""
    cora = data.corpus("cora")
    corpus = cora.subset(np.argsort(-np.bincount(cora.links.ravel()), kind="stable")[:200])
    for engine, lengths in LENGTHS.items():
        settings = lengths | {
            "engine": engine,
            "priors": SMOOTH_PRIORS,
            "chains": 1,
            "threads": 1,
            "draws": 1,
        }
        fit, seconds = timed(
            citezoo.fit("link-lda", corpus, 4, **settings).extend, lengths["draws"] - 1, threads=1
        )
        sizes = ess(fit.posterior.draws["word_probes"], chain_axis=0, draw_axis=1)
        yield {
            "engine": engine,
            "tokens": fit.run.schema.tokens,
            **lengths,
            "seconds": seconds,
            "median ESS": np.median(sizes),
            "median ESS/s": np.median(sizes) / seconds,
            "least ESS/s": sizes.min() / seconds,
            "divergences": np.sum(fit.posterior.stats.get("diverging", 0)),
        }


def accuracy() -> Iterator[dict]:
    """LDA with 20 topics on SciPy's reference pages. The whole call is timed, compilation included."""
    split = splits.hold_out(data.corpus("scipy"))
    for engine, priors, lengths in FITS:
        priors = {"doc_topics": 0.1, "topic_words": 0.01} | priors
        fit, seconds = timed(
            citezoo.fit, "lda", split.train, 20, engine=engine, priors=priors, chains=1, **lengths
        )
        yield {
            "engine": engine,
            "doc_topics": priors["doc_topics"],
            "sweeps": int(np.max(fit.posterior.stats.get("iterations", fit.run.sweeps))),
            "seconds": seconds,
            "held out": completion(fit.posterior, [case.query for case in split.cases]).per_token,
        }


@click.command()
@click.argument("study", type=click.Choice(["mixing", "accuracy"]))
def main(study: str) -> None:
    """Run one STUDY, print its table and write it to the results."""
    table = pd.DataFrame({"mixing": mixing, "accuracy": accuracy}[study]()).round(3)
    table.to_csv(data.RESULTS / f"engines-{study}.csv", index=False)
    click.echo(table.to_string(index=False))


if __name__ == "__main__":
    main()
