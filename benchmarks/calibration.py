"""Check the priors' updates against NUTS, by simulation-based calibration, and on planted truths.

    python -m benchmarks.calibration [agreement] [calibration] [recovery]

The tests run shorter forms of the same functions.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import numpyro.distributions as dist
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax
from scipy.stats import chisquare

import citezoo
from benchmarks.data import RESULTS
from citezoo import priors
from citezoo.inference import Posterior, sample
from citezoo.inference.gibbs.engine import Gibbs
from citezoo.inference.tracing.reader import read_structure
from citezoo.models import Model

BATCHES, BINS = 20, 5

# Every family, on both kinds of table, at concentrations that NUTS can follow.
AGREEMENT = {
    "sampled concentrations": {
        "doc_topics": priors.SampledDirichlet(per_topic=True, shape=10, rate=5),
        "topic_words": priors.SampledDirichlet(shape=10, rate=5, base="frequency"),
        "topic_links": priors.SampledDirichlet(per_topic=True, shape=10, rate=5),
    },
    "sticks, base measure, seeds": {
        "doc_topics": priors.StickBreaking(spread=2, shape=20, rate=0.5),
        "topic_words": priors.Dirichlet(1.0, base="frequency"),
        "topic_links": priors.Seeded({0: ["0"], 2: ["1"]}, concentration=1),
    },
    "logistic normals, regression": {
        "doc_topics": priors.LogisticNormal("year", scale=1),
        "topic_words": priors.LogisticNormal(scale=1),
        "topic_links": priors.DirichletRegression("year", scale=0.3, concentration=2),
    },
    "regression, NumPyro, asymmetric": {
        "doc_topics": priors.DirichletRegression(["year", "venue"], scale=0.3, concentration=2),
        "topic_words": dist.TransformedDistribution(
            dist.StudentT(5, np.zeros(7), 1).to_event(1), dist.transforms.StickBreakingTransform()
        ),
        "topic_links": np.linspace(2, 0.8, 12),
    },
}
CALIBRATION = {
    "symmetric concentration": priors.SampledDirichlet(shape=2, rate=2),
    "a concentration a topic": priors.SampledDirichlet(per_topic=True, shape=2, rate=2),
    "logistic normal": priors.LogisticNormal(scale=1.5, strength=3),
}


def label_free(name: str, values: NDArray) -> dict[str, NDArray]:
    """Summaries of each draw of a hyperparameter that do not change when topics swap labels."""
    flat = np.reshape(values, (len(values), -1))
    return {f"{name} size": np.sqrt(np.mean(flat**2, axis=1))} | (
        {f"{name} largest": flat.max(axis=1)} if flat.shape[1] > 1 else {}
    )


def small_fit(
    declared: priors.Priors, engine: str, draws: int, model: str | Model = "link-lda", **options: object
) -> Posterior:
    """Three topics, fitted to twelve short documents."""
    like = citezoo.blank_corpus(documents=12, length=10, words=8, references=2)
    corpus = citezoo.simulate("lda", like, 3, priors={"doc_topics": 0.5, "topic_words": 0.5}).corpus
    options |= {"target_accept_prob": 0.95} if engine == "nuts" else {}
    return sample(
        model, corpus, 3, priors=declared, engine=engine, chains=1, warmup=draws // 4, draws=draws, **options
    )


def disagreement(one: Posterior, other: Posterior) -> pd.Series:
    """The difference in each label-free posterior mean, in Monte Carlo standard errors."""
    left, right = _batch_means(one), _batch_means(other)
    return ((left.mean() - right.mean()) / np.sqrt(left.sem() ** 2 + right.sem() ** 2)).abs()


def _batch_means(posterior: Posterior) -> pd.DataFrame:
    columns = {}
    for name, (draws,) in posterior.draws.items():
        if name in posterior.schema.probes:
            columns |= {f"{name} {number}": column for number, column in enumerate(draws.T)}
        elif name != "topic_shares":
            columns |= label_free(name, draws)
    frame = pd.DataFrame(columns)
    return frame.groupby(np.arange(len(frame)) * BATCHES // len(frame)).mean()


def agreement() -> Iterator[dict]:
    for case, declared in AGREEMENT.items():
        nuts = small_fit(declared, "nuts", 1_000)
        errors = disagreement(small_fit(declared, "gibbs", 2_000), nuts)
        divergent = int(nuts.stats["diverging"].sum())
        yield {"case": case, "quantities": len(errors), "largest z": errors.max(), "divergent": divergent}


def ranks(truth: priors.Prior, fitted: priors.Prior, runs: int, draws: int, thin: int) -> pd.DataFrame:
    """For corpora simulated under `truth`, the rank of each true quantity among the draws under `fitted`."""
    like, rows = citezoo.blank_corpus(documents=15, length=12, words=12), []
    for run in range(runs):
        simulated = citezoo.simulate(
            "lda", like, 3, priors={"doc_topics": truth, "topic_words": 0.3}, seed=run
        )
        model = partial(citezoo.models.lda, simulated.corpus, 3, {"doc_topics": fitted, "topic_words": 0.3})
        chain, kept = Gibbs(read_structure(model)).start(np.array([run, 1], np.uint32)), []
        for sweep in range((draws + 5) * thin):
            chain.step(sweep)
            if sweep % thin == thin - 1:
                kept.append(chain.parameters())
        row = {}
        for name in kept[0]:
            values = np.array([simulated.sites[name], *(draw[name] for draw in kept[-draws:])])
            row |= {label: np.sum(x[1:] < x[0]) for label, x in label_free(name, values).items()}
        rows.append(row)
    return pd.DataFrame(rows)


def uniformity(ranks: pd.DataFrame, draws: int) -> pd.Series:
    """The p-value of a χ² test that each quantity's ranks are uniform."""
    return ranks.apply(lambda rank: chisquare(np.bincount(rank * BINS // (draws + 1), minlength=BINS)).pvalue)


def calibration(runs: int = 200, draws: int = 19, thin: int = 15) -> Iterator[dict]:
    for case, prior in CALIBRATION.items():
        for quantity, p in uniformity(ranks(prior, prior, runs, draws, thin), draws).items():
            yield {"case": case, "quantity": quantity, "runs": runs, "p": p}


def planted(kind: str, documents: int) -> tuple[NDArray, NDArray]:
    """The planted and the learned values of one kind of hyperparameter, for five topics."""
    rng, like = np.random.default_rng(0), citezoo.blank_corpus(documents, length=80, words=100)
    year = (np.array(like.years) - np.mean(like.years)) / np.std(like.years)
    if kind == "correlation":
        loadings = np.array([[1, 0], [1, 0], [-1, 1], [-1, -1], [0, 0]])
        log_weights = rng.normal(size=(documents, 2)) @ loadings.T + rng.normal(0, 0.7, (documents, 5))
        centring = np.eye(5) - 1 / 5
        covariance = centring @ (loadings @ loadings.T + 0.7**2 * np.eye(5)) @ centring
        truth, mixtures = (
            covariance / np.sqrt(np.outer(*[np.diag(covariance)] * 2)),
            softmax(log_weights, axis=1),
        )
        prior: priors.Prior = priors.LogisticNormal()
    elif kind == "effects":
        truth, prior = np.array([0.8, -0.8, 0.4, 0, 0]), priors.DirichletRegression("year")
        mixtures = np.array([rng.dirichlet(0.3 * np.exp(each * truth)) for each in year])
    else:
        truth, prior = np.array([0.05, 0.1, 0.2, 0.4, 0.8]), priors.SampledDirichlet(per_topic=True)
        mixtures = rng.dirichlet(truth, documents)

    # Topic k owns the k-th fifth of the words.
    topic_words = np.repeat(np.eye(5), 20, axis=1) / 20
    words = np.concatenate([rng.choice(100, 80, p=mixture @ topic_words) for mixture in mixtures])
    corpus = replace(like, words=words)
    fit = citezoo.fit("lda", corpus, 5, priors={"doc_topics": prior}, chains=2, warmup=250, draws=150)
    order = linear_sum_assignment(topic_words @ fit.posterior.table("topic_words"), maximize=True)[1]
    learned = np.asarray(fit.learned(f"doc_topics_{kind}"))[..., order]
    if kind == "correlation":
        return truth[np.triu_indices(5, 1)], learned[order][np.triu_indices(5, 1)]
    return truth, learned[1] if kind == "effects" else learned


def recovery() -> Iterator[dict]:
    for kind in ("concentration", "correlation", "effects"):
        for truth, learned in zip(*planted(kind, documents=1_000), strict=True):
            yield {"kind": kind, "planted": truth, "learned": learned}


if __name__ == "__main__":
    parts = {part.__name__: part for part in (agreement, calibration, recovery)}
    for name in sys.argv[1:] or parts:
        table = pd.DataFrame(parts[name]()).round(3)
        table.to_csv(RESULTS / f"priors_{name}.csv", index=False)
        print(table.to_string(index=False), flush=True)
