"""Every feature's time and memory on a small corpus, a large one and one ten times that.

python -m benchmarks.features
"""

import json
import pickle
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import jax
import numpy as np
import pandas as pd
from numpyro.infer import MCMC

import citezoo
from benchmarks import data
from benchmarks.feature_peers import LEARNING_SWEEPS, OPENING, PEERS, SWEEPS, TEXTS, TOPICS
from benchmarks.processes import cost, in_new_process, seconds

# On all of AAN only a feature's fastest peer runs, and only if a tenth took it under this many seconds.
PATIENCE = 10
RESULTS = data.RESULTS / "features.csv"
SIZES = {
    "scipy": partial(data.corpus, "scipy"),
    "tenth": partial(data.aan_sample, 1_713),
    "aan": partial(data.corpus, "aan"),
}

Features = Iterator[tuple[str, "Callable[[], object] | Command"]]


def engines(corpus: citezoo.Corpus, folder: Path) -> Features:
    """Ten sweeps or iterations of one chain, with the lay-out and the recording."""
    ten = partial(citezoo.fit, corpus=corpus, topics=TOPICS, chains=1, warmup=SWEEPS - 1, draws=1)
    yield "Gibbs, LDA", partial(ten, "lda")
    yield "Gibbs, Cite-LDA", partial(ten, "cite-lda")
    kernel = citezoo.inference.CollapsedGibbs(citezoo.models.cite_lda)
    mcmc = MCMC(kernel, num_warmup=9, num_samples=1, progress_bar=False)
    yield (
        "the same, stock `MCMC`",
        lambda: (mcmc.run(jax.random.key(0), corpus, TOPICS), jax.block_until_ready(mcmc.last_state)),
    )
    settings = f"--topics {TOPICS} --chains 1 --warmup 9 --draws 1 --no-report"
    yield "the same, command line", Command(f"fit {folder}/corpus --out {folder}/short {settings}")
    sampled = {"priors": {"doc_topics": "sampled-dirichlet"}, "warmup": LEARNING_SWEEPS - 1}
    yield f"Gibbs, sampled α, {LEARNING_SWEEPS} sweeps", partial(ten, "lda", **sampled)
    yield "Gibbs, logistic normal", partial(ten, "lda", priors={"doc_topics": "logistic-normal"})
    yield "Gibbs, RTM", partial(ten, "rtm")
    if any(corpus.authors):
        yield "Gibbs, author-topic", partial(ten, "author-topic")
    yield "Gibbs, citation influence", partial(ten, "citation-influence")
    yield "EM, PMTLM", partial(ten, "pmtlm")
    yield "SVI, LDA", partial(ten, "lda", engine="svi")
    yield "blocked Gibbs on the CPU, LDA", partial(ten, "lda", engine="blocked")


def uses(corpus: citezoo.Corpus, folder: Path) -> Features:
    fit = citezoo.fit("cite-lda", corpus, TOPICS, chains=2, warmup=0, draws=20)
    texts = [
        " ".join(corpus.vocabulary[word] for word in corpus.query(row).words[:OPENING])
        for row in range(TEXTS)
    ]
    yield "save a fit", partial(fit.save, folder / "fit")
    yield "open it and list its topics", lambda: citezoo.Fit.load(folder / "fit").topics()
    yield f"infer {TEXTS} new texts", partial(fit.infer, texts)
    yield "diagnose", fit.diagnose
    yield "report", partial(fit.report, folder / "report.html")
    yield "report, command line", Command(f"report {folder}/fit")
    yield "train the default ranker", partial(fit.recommend, texts[0])
    yield f"recommend for {TEXTS} drafts", partial(fit.recommend, texts)
    yield "recommend, command line", Command(f"recommend {folder}/fit --id {corpus.ids[0]}")
    short = {"repeats": 1, "chains": 1, "warmup": 9, "draws": 1, "threads": 1, "share": 0.05}
    yield (
        "evaluate one model on one split",
        partial(citezoo.evaluate, corpus, ["cite-lda"], topics=TOPICS, **short),
    )


def files(corpus: citezoo.Corpus, folder: Path) -> Features:
    yield "read JSON Lines", partial(citezoo.load, folder / "corpus.jsonl")
    yield "save a corpus", partial(corpus.save, folder / "corpus")
    yield "reopen it", partial(citezoo.load, folder / "corpus")


class Command(str):
    """A command line, whose memory is its own process's peak."""

    def cost(self) -> tuple[float, float]:
        peak = []
        run = partial(in_new_process, "benchmarks.processes:peak_of_command", self.split())
        return seconds(lambda: peak.append(run())), peak[0]


def write_inputs(corpus: citezoo.Corpus, folder: Path) -> None:
    """The corpus as text, and as plain data for the peers."""
    vocabulary = np.array(corpus.vocabulary, object)
    with (folder / "corpus.jsonl").open("w", encoding="utf-8") as file:
        for row, id in enumerate(corpus.ids):
            query = corpus.query(row)
            cites = [corpus.ids[cited] for cited in query.cites]
            print(
                json.dumps({"id": id, "text": " ".join(vocabulary[query.words]), "cites": cites}), file=file
            )
    links = list(map(tuple, corpus.links.tolist()))
    authors = [list(names) or [id] for id, names in zip(corpus.ids, corpus.authors, strict=True)]
    plain = corpus.vocabulary, corpus.words, corpus.offsets, links, authors
    (folder / "inputs").write_bytes(pickle.dumps(plain))


def measure(corpus: citezoo.Corpus, peers: dict[str, list[str]]) -> Iterator[dict]:
    with TemporaryDirectory() as name:
        write_inputs(corpus, folder := Path(name))
        for feature, work in chain(*(features(corpus, folder) for features in (files, engines, uses))):
            costs = {"citezoo": work.cost() if isinstance(work, Command) else cost(work)}
            for peer in peers.get(feature, ()):
                costs[peer] = in_new_process("benchmarks.feature_peers:measure_peer", feature, peer, folder)
            for library, (spent, peak) in costs.items():
                click.echo(f"{feature}, {library}: {spent:.2f} s, {peak:.0f} MB")
                yield {
                    "feature": feature,
                    "library": library,
                    "seconds": round(spent, 3),
                    "megabytes": round(peak),
                }


def fastest_peers(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["library"] != "citezoo"].sort_values("seconds").drop_duplicates("feature")


@click.command()
@click.option("--largest", type=click.Choice(list(SIZES)), default="aan")
def main(largest: str) -> None:
    small, results = data.aan_sample(300), []
    list(measure(small, {}))  # imports and compiles
    peers = {feature: list(libraries) for feature, libraries in PEERS.items()}
    for size, load in SIZES.items():
        results.append(pd.DataFrame(measure(load(), peers)).assign(corpus=size))
        pd.concat(results).to_csv(RESULTS, index=False)
        if size == largest:
            return
        if size == "tenth":
            quick = fastest_peers(results[-1]).query(f"seconds < {PATIENCE}")
            peers = {row.feature: [row.library] for row in quick.itertuples()}


if __name__ == "__main__":
    main()
