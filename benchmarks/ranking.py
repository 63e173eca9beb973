"""How well each ranker finds hidden citations.

python -m benchmarks.ranking small   the small corpora, for known documents and new ones
python -m benchmarks.ranking links   AAN with a tenth of the links hidden
python -m benchmarks.ranking year    AAN's papers of the next year
python -m benchmarks.ranking spots   the places where those papers cite
"""

import resource
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks import aan_fits
from benchmarks.data import RESULTS, cached_fit, corpus
from citezoo.corpus.splits import Case, hide_links, hold_out
from citezoo.evaluation.measures import Ranks, estimate, rank_cases
from citezoo.prediction import Library, Ranker, make_ranker

BASELINES = ["most-cited", "tfidf", "bm25", "citer-tfidf", "context-bm25", "co-citation", "pagerank"]
TOPIC_RANKERS = ["model", "lda-bayes"]
SMALL_FIT = {"priors": aan_fits.PRIORS, "chains": 2, "warmup": 200, "draws": 100, "threads": 1}
QUERIES, SPOTS, PASSAGE = 1000, 600, 15
SPOT_QUESTIONS = 2000


def some(cases: Sequence[Case], count: int = QUERIES) -> list[Case]:
    return [cases[at] for at in np.random.default_rng(0).permutation(len(cases))[:count]]


def judge(ranker: Ranker, cases: Sequence[Case], candidates: NDArray | None = None) -> tuple[dict, Ranks]:
    """Recall and MRR, with the CPU time of the first query, which trains the ranker, and of the others."""
    started = time.process_time()
    ranker.score([cases[0].query])
    trained = time.process_time()
    ranks = rank_cases(ranker.score, cases, candidates)
    row = {"queries": len(cases), "mrr": ranks.reciprocal_rank().mean()}
    for k in (10, 50):
        mean, low, high, _ = estimate(ranks.recall(k))
        row |= {f"recall@{k}": mean, f"±@{k}": (high - low) / 2}
    row["first query, s"] = trained - started
    row["warm query, ms"] = 1000 * (time.process_time() - trained) / len(cases)
    row["peak so far, GB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return row, ranks


def compare(library: Library, cases: Sequence[Case], candidates: NDArray | None = None) -> Iterator[dict]:
    for name in ["default", *BASELINES, *TOPIC_RANKERS]:
        yield {"ranker": name, **judge(make_ranker(name, library), cases, candidates)[0]}


def small() -> Iterator[dict]:
    for name in ("cora", "citeseer", "peps", "scipy"):
        for task, make_split in {"known": hide_links, "new": hold_out}.items():
            split = make_split(corpus(name), 0.1 if task == "known" else 0.2, seed=0)
            library = Library(cached_fit("cite-lda", split.train, 20, **SMALL_FIT).posterior)
            yield from ({"corpus": name, "task": task, **row} for row in compare(library, split.linked_cases))


def links() -> Iterator[dict]:
    """As in the paper, the candidates are the documents that the whole graph cites at least once."""
    split = aan_fits.hidden_links()
    cited = np.concatenate([split.train.links[:, 1], *(case.truth for case in split.cases)])
    candidates = np.bincount(cited, minlength=len(split.train)) > 0
    return compare(Library(aan_fits.fit(split).posterior), some(split.linked_cases), candidates)


def year() -> Iterator[dict]:
    split = aan_fits.next_year()
    return compare(Library(aan_fits.fit(split).posterior), some(split.linked_cases))


def spots() -> Iterator[dict]:
    """Each row also says how far its recall@10 lies below the default ranker's, on the same spots."""
    split = aan_fits.next_year()
    return compare_at_spots(Library(aan_fits.fit(split).posterior), split.cases)


def compare_at_spots(library: Library, papers: Sequence[Case]) -> Iterator[dict]:
    drafts = some([spot for case in papers for spot in spots_of(case)], SPOTS)
    rankers = {"default": make_ranker("default", library, questions=SPOT_QUESTIONS)}
    rankers |= {name: make_ranker(name, library) for name in ("context-bm25", "bm25", "model")}
    rankers["default without topics"] = make_ranker(
        "default", library, without="topics", questions=SPOT_QUESTIONS
    )
    first: dict[str, NDArray] = {}
    for name, ranker in rankers.items():
        for query, cases in {"whole draft": drafts, "passage": list(map(passage_only, drafts))}.items():
            row, ranks = judge(ranker, cases)
            gap, low, high, _ = estimate(first.setdefault(query, ranks.recall(10)) - ranks.recall(10))
            yield {"ranker": name, "query": query, **row, "gap@10": gap, "±gap": (high - low) / 2}


def spots_of(case: Case) -> Iterator[Case]:
    cited, positions = case.mentions.T
    for spot in np.unique(positions):
        here = positions == spot
        yield Case(replace(case.query, spots=np.array([spot])), np.unique(cited[here]), case.mentions[here])


def passage_only(case: Case) -> Case:
    """Only the words around the spot, with no title, authors, year or venue."""
    query, (spot,) = case.query, case.query.spots
    start = max(spot - PASSAGE, 0)
    words = query.words[start : spot + PASSAGE]
    bare = replace(
        query, words=words, spots=query.spots - start, title=None, authors=(), year=None, venue=None
    )
    return replace(case, query=bare)


if __name__ == "__main__":
    for part in sys.argv[1:]:
        table = pd.DataFrame({"small": small, "links": links, "year": year, "spots": spots}[part]()).round(3)
        table.to_csv(RESULTS / f"ranking-{part}.csv", index=False)
        print(table.to_string(index=False), flush=True)
