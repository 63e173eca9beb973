"""What threads, models and start-up cost: `python -m benchmarks.kernel STUDY`."""

import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd

import citezoo
from benchmarks import data
from benchmarks.processes import in_new_process, megabytes, seconds
from citezoo.inference.runs.warmup import TRACE_EVERY

PRIORS = {"doc_topics": 0.1, "topic_words": 0.01}
COMMAND = Path(sys.executable).with_name("citezoo")


def timed_fit(model: str, corpus: citezoo.Corpus, topics: int, sweeps: int, **settings: int) -> dict:
    started = time.perf_counter()
    fit = citezoo.fit(model, corpus, topics, priors=PRIORS, warmup=sweeps - 1, draws=1, **settings)
    spent, tokens = time.perf_counter() - started, fit.run.schema.tokens
    trace = fit.posterior.warmup_lp.mean(axis=0) / tokens
    return {"seconds": spent, "nanoseconds a token": spent / tokens / sweeps * 1e9, "trace": trace}


def threads() -> Iterator[dict]:
    """Two threads against one, and the time to the log joint that one thread has after half its sweeps."""
    corpus = data.aan_sample(1_100)
    timed_fit("lda", corpus, 125, 2, chains=1, threads=2)
    for seed in range(5):
        yield {"case": "2 processes", "speed-up": two_processes()}
        for chains, sweeps in ((4, 61), (1, 121)):
            one, two = (
                timed_fit("lda", corpus, 125, sweeps, chains=chains, threads=n, seed=seed) for n in (1, 2)
            )
            marks, half = TRACE_EVERY * np.arange(1, len(one["trace"]) + 1), len(one["trace"]) // 2
            more_sweeps = np.interp(one["trace"][half], two["trace"], marks) / marks[half]
            speed_up = one["seconds"] / two["seconds"]
            yield {
                "case": f"{chains} chains",
                "speed-up": speed_up,
                "to the log joint": speed_up / more_sweeps,
            }


def two_processes() -> float:
    """What the machine's second core is worth at this moment, to two fits that share nothing."""
    fit = partial(in_new_process, "benchmarks.kernel:seconds_of_fit")
    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(fit, (0, 1)))
    return 2 * fit(0) / max(together)


def seconds_of_fit(seed: int) -> float:
    corpus = data.aan_sample(1_100)
    timed_fit("lda", corpus, 125, 2, chains=1)
    return timed_fit("lda", corpus, 125, 61, chains=1, threads=1, seed=seed)["seconds"]


def models() -> Iterator[dict]:
    """Each model's time for a token, as a multiple of LDA's."""
    corpus = data.corpus("peps")
    timed_fit("cite-plsa-lda", corpus, 20, 2, chains=1)
    for topics in (20, 125, 500) * 3:
        cost = {
            model: timed_fit(model, corpus, topics, 40, chains=1)["nanoseconds a token"]
            for model in ("lda", "cite-lda", "cite-plsa-lda")
        }
        yield {"case": topics} | {model: each / cost["lda"] for model, each in cost.items()}


def memory() -> Iterator[dict]:
    """The peak of four chains of Cite-LDA on all of AAN, by the number of draws."""
    for draws in (41, 121):
        yield {"case": draws, "megabytes": in_new_process("benchmarks.kernel:peak_of_fit", draws)}


def peak_of_fit(draws: int) -> float:
    """With no warm-up, the counts are at their densest."""
    citezoo.fit("cite-lda", data.corpus("aan"), 125, chains=4, warmup=0, draws=draws).topics()
    return megabytes()


def start() -> Iterator[dict]:
    """Whole commands. The fit makes one sweep, and saves."""
    run = partial(subprocess.run, check=True, capture_output=True)
    script = (
        "import citezoo, os; citezoo.fit('cite-lda', citezoo.load('scipy'), warmup=0, draws=1); os._exit(0)"
    )
    for _ in range(5):
        yield {"case": "--help", "seconds": seconds(partial(run, [COMMAND, "--help"]))}
        yield {
            "case": "first sweep in Python",
            "seconds": seconds(partial(run, [sys.executable, "-c", script])),
        }
        with TemporaryDirectory() as folder:
            line = [COMMAND, "fit", "scipy", "--out", folder, "--warmup", "0", "--draws", "1", "--no-report"]
            started = time.time()
            run(line)
            yield {"case": "first sweep saved", "seconds": Path(folder, "fit.npz").stat().st_mtime - started}


STUDIES = {study.__name__: study for study in (threads, models, memory, start)}


@click.command()
@click.argument("study", type=click.Choice(list(STUDIES)))
def main(study: str) -> None:
    runs = pd.DataFrame(STUDIES[study]()).groupby("case")
    click.echo(runs.agg(["median", "min", "max"]).round(2).to_string())


if __name__ == "__main__":
    main()
