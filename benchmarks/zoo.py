"""Measure the zoo: `python -m benchmarks.zoo [table] [rtm] [figure2] [aan]`."""

import sys
import time

import numpy as np
import pandas as pd

import citezoo
from benchmarks.data import RESULTS, ROOT, WORK, corpus
from benchmarks.processes import megabytes
from citezoo.corpus.splits import hide_links, hold_out
from citezoo.evaluation.measures import rank_cases, rank_scores
from citezoo.evaluation.style import axes
from citezoo.inference import sample
from citezoo.models.catalogue import CATALOGUE
from citezoo.prediction import make_ranker

TABLE = {
    "cora": {"topics": 7, "repeats": 3, "chains": 2},
    "peps": {"topics": 20, "repeats": 1, "chains": 1},
}
TOPICA = {
    "variational, logistic": {"inference": "variational", "link": "logistic"},
    "variational, exponential": {"inference": "variational", "link": "exponential"},
    "gibbs": {"inference": "gibbs"},
}
RTM_SCHEDULE = {"chains": 1, "warmup": 50, "draws": 50, "threads": 1}
# The paper gives 125 topics for its whole corpus, and no number for this subset.
FIGURE_TOPICS, FIGURE_PAPERS = 50, 1_000


def table() -> pd.DataFrame:
    """Every model that the corpus allows, on held-out documents."""
    tables = {}
    for name, settings in TABLE.items():
        data = corpus(name)
        models = [model for model, x in CATALOGUE.items() if "authors" not in x.needs or any(data.authors)]
        for model in models:  # compiling is not part of a model's time
            sample(model, data.subset(np.unique(data.links[:20])), 3, chains=1, warmup=1, draws=1)
        evaluation = citezoo.evaluate(data, models, threads=1, out=WORK / f"zoo-{name}", **settings)
        means = evaluation.table.pivot_table("mean", "method", "measure", sort=False)
        tables[name] = means.join(evaluation.costs.groupby("method")["cpu_seconds"].mean())
    wanted = ["log_likelihood", "recall@10", "recall@50", "auc", "nmi", "cpu_seconds"]
    return pd.concat(tables, names=["corpus"]).reindex(columns=wanted)


def rtm() -> pd.DataFrame:
    """RTM beside topica's, with its defaults, on held-out Cora documents."""
    import topica

    rows = {}
    for seed in range(3):
        split = hold_out(corpus("cora"), seed=seed)
        train, cases = split.train, split.linked_cases
        sample("rtm", train, 7, chains=1, warmup=1, draws=1)
        started = time.process_time()
        posterior = sample("rtm", train, 7, seed=seed, **RTM_SCHEDULE)
        seconds = time.process_time() - started
        rows["citezoo", seed] = rank_cases(make_ranker("model", posterior).score, cases).auc().mean(), seconds

        texts = [_words(train, train.query(row)) for row in range(len(train))]
        for label, options in TOPICA.items():
            peer, started = topica.RTM(7, seed=seed, **options), time.process_time()
            peer.fit(texts, links=[tuple(link) for link in train.links.tolist()], progress=False)
            seconds, scores = time.process_time() - started, np.zeros((len(cases), len(train)))
            for row, case in zip(scores, cases, strict=True):
                for document, probability in peer.suggest_links(_words(train, case.query), top_n=len(train)):
                    row[document] = probability
            rows[f"topica, {label}", seed] = (
                rank_scores(scores, [x.truth for x in cases]).auc().mean(),
                seconds,
            )
    return pd.DataFrame(rows, ["auc", "cpu_seconds"]).T.rename_axis(["system", "split"])


def _words(data: citezoo.Corpus, query: citezoo.corpus.Query) -> list[str]:
    return [data.vocabulary[word] for word in query.words]


def figure2() -> pd.DataFrame:
    """Tanner and Charniak's Figure 2: recall of a hidden tenth of the links among 1,000 AAN papers."""
    papers = _linked_subset(corpus("aan"), FIGURE_PAPERS)
    split, candidates = hide_links(papers, 0.1), np.bincount(papers.links[:, 1], minlength=len(papers)) > 0
    print(split, f"{candidates.sum()} candidates")
    systems = {
        "LDA-Bayes": ("lda", "lda-bayes", {"draws": 50}),
        "Link-LDA": ("link-lda", "model", {"draws": 50}),
        "PMTLM": ("pmtlm-dc", "model", {}),
        "PMTLM without propensities": ("pmtlm", "model", {}),
    }
    rankers = {"most cited": make_ranker("most-cited", split.train)}
    for label, (model, ranker, settings) in systems.items():
        posterior = sample(model, split.train, FIGURE_TOPICS, chains=1, warmup=200, threads=1, **settings)
        rankers[label] = make_ranker(ranker, posterior)
    ranks = {label: rank_cases(ranker.score, split.cases, candidates) for label, ranker in rankers.items()}
    curves = pd.DataFrame({label: found.curve(200)["recall"] for label, found in ranks.items()})
    print(
        {label: round(found.recall(50).std() / len(split.cases) ** 0.5, 3) for label, found in ranks.items()}
    )

    ax = curves.plot(ax=axes(), xlabel="papers returned", ylabel="average recall")
    ax.figure.savefig(ROOT / "docs/images/tanner-figure-2.png", dpi=110)
    return curves.loc[[1, 5, 10, 20, 50, 100, 200]]


def _linked_subset(data: citezoo.Corpus, size: int) -> citezoo.Corpus:
    """Random papers with their references. A plain random sample would hold almost no links."""
    rows: dict[int, None] = {}
    for row in np.random.default_rng(0).permutation(np.unique(data.links[:, 0])):
        rows |= dict.fromkeys([row, *data.query(row).cites])
        if len(rows) >= size:
            break
    return data.subset(sorted(list(rows)[:size]))


def aan() -> pd.DataFrame:
    """The time of PMTLM's default fit to all of AAN, with a tenth of the links hidden."""
    data = corpus("aan")
    split = hide_links(data, 0.1)
    started = time.perf_counter()
    posterior = sample("pmtlm-dc", split.train, 125)
    seconds = time.perf_counter() - started
    candidates = np.bincount(data.links[:, 1], minlength=len(data)) > 0
    recall = rank_cases(make_ranker("model", posterior).score, split.cases, candidates).recall(50).mean()
    stats = {
        "most iterations": posterior.stats["iterations"].max(),
        "converged": posterior.stats["converged"].all(),
    }
    return pd.DataFrame(
        [
            {
                "documents": len(data),
                "seconds": seconds,
                "megabytes": megabytes(),
                **stats,
                "recall@50": recall,
            }
        ],
        ["pmtlm-dc"],
    )


if __name__ == "__main__":
    experiments = {experiment.__name__: experiment for experiment in (table, rtm, figure2, aan)}
    for name in sys.argv[1:] or experiments:
        result = experiments[name]().round(3)
        result.to_csv(RESULTS / f"zoo_{name}.csv")
        print(result.to_string(), flush=True)
