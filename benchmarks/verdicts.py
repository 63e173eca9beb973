"""How often the verdict is right where the truth is known: `python -m benchmarks.verdicts`."""

from collections.abc import Callable
from functools import partial

import click
import numpy as np
import pandas as pd

import citezoo
from benchmarks.data import RESULTS, corpus

VERDICTS = ["mixed", "multimodal", "drifting", "undetermined"]
SEEDS = 20
PRIORS = {"doc_topics": 0.1, "topic_words": 0.01}
fit = partial(citezoo.fit, threads=1, progress=False)


def planted(mixtures: np.ndarray, rng: np.random.Generator) -> citezoo.Corpus:
    """Documents of 50 words from these mixtures. Each theme has 20 words of its own."""
    themes = [rng.choice(len(mixture), 50, p=mixture) for mixture in mixtures]
    return citezoo.Corpus.from_tokens([[f"{theme}_{rng.integers(20)}" for theme in row] for row in themes])


def separated(seed: int, **schedule: int) -> citezoo.Fit:
    rng = np.random.default_rng(seed)
    return fit(
        "lda", planted(rng.dirichlet(np.full(5, 0.2), 150), rng), 5, priors=PRIORS, seed=seed, **schedule
    )


def permuted(seed: int) -> citezoo.Fit:
    """Halfway through the draws, every chain's labels are shuffled anew."""
    half, rng = separated(seed, draws=250), np.random.default_rng(seed)
    for record in half.run.records:
        record.state["assignments"] = rng.permutation(5)[record.state["assignments"]]
    return half.extend(threads=1)


def in_different_modes(seed: int) -> citezoo.Fit:
    """Two topics must share four themes. Each chain is given a pairing, and all have the same log joint."""
    rng, theme = np.random.default_rng(seed), np.arange(120) % 4
    start = fit("lda", planted(np.eye(4)[theme], rng), 2, priors=PRIORS, seed=seed, warmup=0, draws=1)
    for chain, record in enumerate(start.run.records):
        record.state["assignments"] = np.repeat(np.isin(theme, [0, 1 + chain % 3]), 50).astype(np.uint8)
    return start.extend(warmup=100, draws=500, threads=1)


def real(name: str, model: str, topics: int, seed: int, **schedule: int) -> citezoo.Fit:
    return fit(model, corpus(name), topics, seed=seed, **schedule)


CASES: dict[str, Callable[[int], citezoo.Fit]] = {
    "planted": separated,
    "planted-short": partial(separated, warmup=200, draws=200),
    "planted-permuted": permuted,
    "different-modes": in_different_modes,
    "cora-early": partial(real, "cora", "link-lda", 7, warmup=100, draws=100),
    "scipy-early": partial(real, "scipy", "cite-lda", 20, warmup=50, draws=50),
    "cora-default": partial(real, "cora", "link-lda", 7),
}


@click.command()
@click.argument("cases", nargs=-1, type=click.Choice(list(CASES)))
def main(cases: tuple[str, ...]) -> None:
    counts = {}
    for name in cases or CASES:
        verdicts = [CASES[name](seed).diagnose().verdict for seed in range(SEEDS)]
        counts[name] = {verdict: verdicts.count(verdict) for verdict in VERDICTS}
        print(name, counts[name], flush=True)
        pd.DataFrame(counts).T.rename_axis("case").to_csv(RESULTS / "verdicts.csv")


if __name__ == "__main__":
    main()
