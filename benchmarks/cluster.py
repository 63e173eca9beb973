"""The sharded chain on a local cluster: `python -m benchmarks.cluster aan` or `synthetic`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

import click
import numpy as np
from distributed import Client

import citezoo
from benchmarks import data
from benchmarks.kernel import PRIORS
from benchmarks.processes import megabytes, seconds
from citezoo.inference.engine import Chain
from citezoo.inference.sampling import prepare

TOPICS = 125


@contextmanager
def cluster(workers: int) -> Iterator[Client]:
    with Client(n_workers=workers, threads_per_worker=1, dashboard_address=None, memory_limit=0) as client:
        start(data.corpus("cora"), engine="sharded", client=client).step(0)  # imports and compiles
        yield client


def start(corpus: citezoo.Corpus, **settings: object) -> Chain:
    runner = prepare("lda", corpus, TOPICS, priors=PRIORS, chains=1, **settings)
    return runner.engine.start(runner.keys[0])


def sweep_times(chain: Chain, sweeps: range) -> list[float]:
    return [seconds(lambda sweep=sweep: chain.step(sweep)) for sweep in sweeps]


def aan(sweeps: int = 20) -> None:
    """One worker against two, and the time to the collapsed kernel's log joint after `sweeps`."""
    corpus = data.corpus("aan")
    local = start(corpus)
    times, target = sweep_times(local, range(sweeps)), local.stats()["lp"]
    click.echo(
        f"collapsed: {np.median(times):.2f} s a sweep, "
        f"{target / len(corpus.words):.3f} after {sum(times):.0f} s"
    )
    for workers in (1, 2):
        with cluster(workers) as client:
            chain = start(corpus, engine="sharded", client=client)
            times = sweep_times(chain, range(10))
            click.echo(f"{workers} workers: {np.median(times):.2f} s a sweep")
            while workers == 2 and chain.stats()["lp"] < target:
                times += sweep_times(chain, range(len(times), len(times) + 1))
    click.echo(f"2 workers reach that log joint after {len(times)} sweeps and {sum(times):.0f} s")


def synthetic_corpus(tokens: int) -> citezoo.Corpus:
    """Copies of AAN, each with its word numbers rotated, so that no two documents are alike."""
    path = data.WORK / f"synthetic-{tokens}.corpus"
    if not path.exists():
        real, shifts = data.corpus("aan"), count()
        copies, size = -(-tokens // len(real.words)), len(real.vocabulary)
        words = np.concatenate([(real.words + 7 * next(shifts)) % size for _ in range(copies)])
        offsets = np.cumsum([0, *np.tile(real.lengths, copies)])
        offsets = offsets[: np.searchsorted(offsets, tokens) + 1]
        ids = tuple(map(str, range(len(offsets) - 1)))
        blank = dict.fromkeys(("titles", "years", "venues", "labels"), (None,) * len(ids))
        nothing = {"authors": ((),) * len(ids), "links": (), "mentions": ()}
        citezoo.Corpus(ids, real.vocabulary, words[: offsets[-1]], offsets, **blank, **nothing).save(path)
    return citezoo.load(path, memory_map=True)


def synthetic(tokens: int = 250_000_000) -> None:
    """Memory is the growth of the processes since they loaded their libraries, tables included."""
    corpus = synthetic_corpus(tokens)
    with cluster(2) as client:

        def held(field: str) -> np.ndarray:
            return np.array([megabytes(field), sum(client.run(megabytes, field).values())])

        before, started = held("VmRSS"), time.perf_counter()
        chain = start(corpus, engine="sharded", client=client)
        click.echo(
            f"{len(corpus.words):,} tokens in {len(corpus):,} documents, "
            f"laid out in {time.perf_counter() - started:.0f} s"
        )
        times = sweep_times(chain, range(5))
        click.echo(f"{np.median(times):.2f} s a sweep, {np.median(times) / tokens * 1e9:.1f} ns a token")
        click.echo(f"MB in the client and in the workers before the fit: {before.round()}")
        for when, field in (("between sweeps", "VmRSS"), ("at their peaks", "VmHWM")):
            click.echo(f"bytes a token more {when}: {((held(field) - before) * 1e6 / tokens).round(1)}")
        tables = (len(corpus) + len(corpus.vocabulary)) * TOPICS * 4 / 1e6
        returned = sum(x.data.nbytes + x.indices.nbytes for x in chain.snapshot().values()) / 1e6
        click.echo(f"tables: {tables:.0f} MB dense, {returned:.0f} MB as counts")


@click.command()
@click.argument("study", type=click.Choice(["aan", "synthetic"]))
def main(study: str) -> None:
    {"aan": aan, "synthetic": synthetic}[study]()


if __name__ == "__main__":
    main()
