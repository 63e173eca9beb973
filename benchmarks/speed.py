"""citezoo beside its peers: `python -m benchmarks.speed`.

Each library runs in turn, in a process of its own, on the same tokens. It makes a short, a middling and
a long fit. Their times give the speed of early and of later sweeps, and the time to reach a given fit.
"""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks import data
from benchmarks.peers import ALPHA, LIBRARIES, Fitted, Settings
from benchmarks.processes import in_new_process
from citezoo import Corpus
from citezoo.corpus import splits
from citezoo.evaluation.measures import completion_of_topics

LADDERS = {"aan": (10, 30, 100), "peps": (10, 30, 100), "abstracts": (20, 60, 200), "cora": (40, 120, 400)}
RIVALS = ["tomotopy", "topica"]
CASE = ["corpus", "topics", "threads"]


def split_of(name: str) -> splits.Split:
    """AAN is 1,250 of its papers here, and the abstracts are the first 80 tokens of 3,000."""
    if name == "aan":
        return splits.hold_out(data.aan_sample(1_250), 0.1)
    if name == "abstracts":
        papers = data.aan_sample(3_000)
        openings = [papers.query(row).words[:80] for row in range(len(papers))]
        return splits.hold_out(Corpus.from_tokens([[papers.vocabulary[w] for w in x] for x in openings]), 0.1)
    return splits.hold_out(data.corpus(name), 0.1)


def held_out(fitted: Fitted, split: splits.Split) -> float:
    table = np.zeros((len(split.train.vocabulary), fitted.topic_words.shape[1]))
    table[split.train.word_ids(fitted.words)] = fitted.topic_words
    queries = [replace(case.query, words=case.query.words[:400]) for case in split.cases]
    return completion_of_topics(table / table.sum(axis=0), ALPHA, queries).per_token


def measure(
    name: str, topics: tuple[int, ...], libraries: tuple[str, ...], threads: int, seed: int
) -> Iterator[dict]:
    split = split_of(name)
    train, vocabulary = split.train, np.array(split.train.vocabulary, object)
    documents = [
        vocabulary[words].tolist() for words in np.split(train.words, train.offsets[1:-1]) if len(words)
    ]
    for size, library in product(topics, libraries):
        ladder = [Settings(size, sweeps, threads, seed) for sweeps in LADDERS[name]]
        fits, megabytes = in_new_process("benchmarks.peers:climb", library, documents, ladder)
        for settings, fitted in zip(ladder, fits, strict=True):
            scores = {
                "seconds": fitted.seconds,
                "log_joint": fitted.log_joint,
                "held_out": held_out(fitted, split),
            }
            case = {"corpus": name, "tokens": len(train.words), "library": library, "megabytes": megabytes}
            yield case | settings._asdict() | scores


def seconds_to_reach(runs: pd.DataFrame, score: str) -> pd.Series:
    """For each library, the time to the worst of their best scores, interpolated between its rungs."""
    target = runs.groupby("library")[score].max().min()
    return runs.groupby("library").apply(
        lambda own: np.exp(np.interp(target, own[score].cummax(), np.log(own["seconds"])))
    )


def ratios(runs: pd.DataFrame) -> pd.Series:
    """For one case and seed, how many times as long the faster rival takes."""
    times = runs.pivot(index="library", columns="sweeps", values="seconds")
    short, middling, long = (times[sweeps] for sweeps in times)
    times = {"whole": long, "early": short, "later": long - middling}
    times |= {f"to {score}": seconds_to_reach(runs, score) for score in ("log_joint", "held_out")}
    return pd.Series({name: each[RIVALS].min() / each["citezoo"] for name, each in times.items()})


def show(runs: pd.DataFrame) -> None:
    last = runs[runs["sweeps"] == runs.groupby("corpus")["sweeps"].transform("max")]
    last = last.assign(speed=last["tokens"] * last["sweeps"] / last["seconds"] / 1e6)
    click.echo(
        last.groupby([*CASE, "library"])[["speed", "log_joint", "held_out", "megabytes"]]
        .median()
        .round(3)
        .to_string()
    )
    contest = runs[runs["library"].isin(["citezoo", *RIVALS])]
    click.echo(contest.groupby([*CASE, "seed"]).apply(ratios).groupby(CASE).median().round(2).to_string())


@click.command()
@click.option("--corpus", "corpora", multiple=True, type=click.Choice(list(LADDERS)), default=list(LADDERS))
@click.option("--topics", multiple=True, type=int, default=(20, 125, 500))
@click.option(
    "--library", "libraries", multiple=True, type=click.Choice(list(LIBRARIES)), default=["citezoo", *RIVALS]
)
@click.option("--threads", default=1)
@click.option("--seed", "seeds", multiple=True, type=int, default=(0, 1, 2), help="One for each repeat.")
@click.option("--out", type=Path, default=data.RESULTS / "speed.csv", help="Its other runs are kept.")
def main(corpora: tuple, topics: tuple, libraries: tuple, threads: int, seeds: tuple, out: Path) -> None:
    if "mallet" in libraries and not shutil.which("mallet"):
        raise click.UsageError("Put MALLET's `mallet` command on the PATH.")
    runs = pd.read_csv(out) if out.exists() else pd.DataFrame()
    for seed, name in product(seeds, corpora):
        fresh = pd.DataFrame(measure(name, topics, libraries, threads, seed))
        runs = pd.concat([runs, fresh]).drop_duplicates([*CASE, "library", "seed", "sweeps"], keep="last")
        runs.round(4).to_csv(out, index=False)
    show(runs)


if __name__ == "__main__":
    main()
