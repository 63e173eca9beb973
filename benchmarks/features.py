"""Every feature's time and memory on a small corpus, a large one and one ten times that.

`python -m benchmarks.features scipy`, then `tenth` and `aan`. Memory is the process's peak during the call.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import jax
import pandas as pd
from numpyro.infer import MCMC

import citezoo
from benchmarks import data
from benchmarks.processes import forget_peak, megabytes, seconds

TOPICS, TEXTS = 50, 100
RESULTS = data.RESULTS / "features.csv"
SIZES = {
    "scipy": partial(data.corpus, "scipy"),
    "tenth": partial(data.aan_sample, 1_713),
    "aan": partial(data.corpus, "aan"),
}

Features = Iterator[tuple[str, Callable[[], object]]]


def engines(corpus: citezoo.Corpus, folder: Path) -> Features:
    """Ten sweeps or iterations of one chain, with the lay-out and the recording."""
    ten = partial(citezoo.fit, corpus=corpus, topics=TOPICS, chains=1, warmup=9, draws=1)
    yield "Gibbs, Cite-LDA", partial(ten, "cite-lda")
    kernel = citezoo.inference.CollapsedGibbs(citezoo.models.cite_lda)
    mcmc = MCMC(kernel, num_warmup=9, num_samples=1, progress_bar=False)
    yield (
        "the same, stock `MCMC`",
        lambda: (mcmc.run(jax.random.key(0), corpus, TOPICS), jax.block_until_ready(mcmc.last_state)),
    )
    settings = f"--topics {TOPICS} --chains 1 --warmup 9 --draws 1 --no-report"
    yield "the same, command line", partial(command, f"fit {folder}/corpus --out {folder}/short {settings}")
    yield "Gibbs, sampled α", partial(ten, "lda", priors={"doc_topics": "sampled-dirichlet"})
    yield "Gibbs, logistic normal", partial(ten, "lda", priors={"doc_topics": "logistic-normal"})
    yield "Gibbs, RTM", partial(ten, "rtm")
    yield "Gibbs, citation influence", partial(ten, "citation-influence")
    yield "EM, PMTLM", partial(ten, "pmtlm")
    yield "SVI, LDA", partial(ten, "lda", engine="svi")
    yield "blocked Gibbs on the CPU, LDA", partial(ten, "lda", engine="blocked")


def uses(corpus: citezoo.Corpus, folder: Path) -> Features:
    fit = citezoo.fit("cite-lda", corpus, TOPICS, chains=2, warmup=0, draws=20)
    texts = [
        " ".join(corpus.vocabulary[word] for word in corpus.query(row).words[:150]) for row in range(TEXTS)
    ]
    yield "save a fit", partial(fit.save, folder / "fit")
    yield "open it and list its topics", lambda: citezoo.Fit.load(folder / "fit").topics()
    yield f"infer {TEXTS} new texts", partial(fit.infer, texts)
    yield "diagnose", fit.diagnose
    yield "report", partial(fit.report, folder / "report.html")
    yield "report, command line", partial(command, f"report {folder}/fit")
    yield "train the default ranker", partial(fit.recommend, texts[0])
    yield f"recommend for {TEXTS} drafts", partial(fit.recommend, texts)
    yield "recommend, command line", partial(command, f"recommend {folder}/fit --id {corpus.ids[0]}")
    short = {"repeats": 1, "chains": 1, "warmup": 9, "draws": 1, "threads": 1, "share": 0.05}
    yield (
        "evaluate one model on one split",
        partial(citezoo.evaluate, corpus, ["cite-lda"], topics=TOPICS, **short),
    )


def files(corpus: citezoo.Corpus, folder: Path) -> Features:
    yield "save a corpus", partial(corpus.save, folder / "corpus")
    yield "reopen it", partial(citezoo.load, folder / "corpus")


def command(line: str) -> float:
    """Run it, and return its peak in MB."""
    script = (
        "import atexit, sys; from benchmarks.processes import megabytes; from citezoo.commands import main;"
        "atexit.register(lambda: print(megabytes(), file=sys.stderr)); main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *line.split()], check=True, capture_output=True, text=True
    )
    return float(done.stderr.split()[-1])


def measure(corpus: citezoo.Corpus) -> Iterator[dict]:
    with TemporaryDirectory() as folder:
        for features in (files, engines, uses):
            for name, work in features(corpus, Path(folder)):
                forget_peak()
                results = []
                spent = seconds(lambda work=work, results=results: results.append(work()))
                peak = results.pop() if isinstance(results[0], float) else megabytes()
                results.clear()
                click.echo(f"{name}: {spent:.2f} s, {peak:.0f} MB")
                yield {"feature": name, "seconds": round(spent, 2), "megabytes": round(peak)}


@click.command()
@click.argument("sizes", nargs=-1, type=click.Choice(list(SIZES)))
def main(sizes: tuple[str, ...]) -> None:
    """Name a small size twice to leave imports and compiling out of its figures."""
    for size in sizes:
        fresh = pd.DataFrame(measure(SIZES[size]())).assign(corpus=size)
        rows = pd.concat([pd.read_csv(RESULTS), fresh]) if RESULTS.exists() else fresh
        rows.drop_duplicates(["corpus", "feature"], keep="last").to_csv(RESULTS, index=False)


if __name__ == "__main__":
    main()
