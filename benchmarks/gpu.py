"""Time the blocked engine beside the collapsed kernel, to the same held-out likelihood.

Every row is one call of `citezoo.fit`, with tracing and compilation in its time.
"""

import time

import click
import jax
import pandas as pd

import citezoo
from benchmarks import data
from citezoo.corpus import splits
from citezoo.evaluation.measures import completion

PRIORS = {"doc_topics": 0.1, "topic_words": 0.01}
HELD_OUT = 0.03
# The last tenth of the sweeps are draws.
SWEEPS_PER_DRAW = 10


def timed_fit(split: splits.Split, topics: int, engine: str, threads: int, sweeps: int) -> dict:
    jax.clear_caches()
    draws = max(1, sweeps // SWEEPS_PER_DRAW)
    settings = {"engine": engine, "threads": threads, "warmup": sweeps - draws, "draws": draws}
    started = time.perf_counter()
    posterior = citezoo.fit("lda", split.train, topics, priors=PRIORS, chains=1, **settings).posterior
    seconds, tokens = time.perf_counter() - started, len(split.train.words)
    return {
        "engine": engine,
        "hardware": jax.devices()[0].device_kind if engine == "blocked" else f"{threads} CPU threads",
        "tokens": tokens,
        "sweeps": sweeps,
        "seconds": round(seconds, 1),
        "M tokens/s": round(tokens * sweeps / seconds / 1e6, 1),
        "log joint": round(posterior.stats["lp"][0, -1] / tokens, 4),
        "held out": round(completion(posterior, [case.query for case in split.cases]).per_token, 4),
    }


@click.command()
@click.option("--corpus", default="aan", type=click.Choice(list(data.SOURCES)))
@click.option("--topics", default=125)
@click.option("--engine", default="blocked", type=click.Choice(["blocked", "gibbs"]))
@click.option("--threads", default=1)
@click.argument("sweeps", type=int, nargs=-1, required=True)
def main(corpus: str, topics: int, engine: str, threads: int, sweeps: tuple[int, ...]) -> None:
    """Fit LDA once for each number of SWEEPS, and print a row of CSV for each."""
    split = splits.hold_out(data.corpus(corpus), HELD_OUT)
    for number, count in enumerate(sweeps):
        row = pd.DataFrame([timed_fit(split, topics, engine, threads, count)])
        click.echo(row.to_csv(index=False, header=not number), nl=False)


if __name__ == "__main__":
    main()
