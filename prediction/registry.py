"""Every ranker, by name."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from citezoo.corpus import Corpus
from citezoo.corpus.checks import check_choice
from citezoo.inference import Posterior
from citezoo.prediction.features import FEATURES, topics
from citezoo.prediction.learned import Learned
from citezoo.prediction.library import Library
from citezoo.prediction.logistic import LogitExpanded, Wsic
from citezoo.prediction.ranker import Formula, LinkProbability, Ranker


@dataclass(frozen=True)
class Entry:
    build: Callable[..., Ranker]
    """Takes a `Library` and the ranker's options."""
    needs_topics: bool = False


def by_feature(name: str) -> Entry:
    feature = FEATURES[name]
    return Entry(partial(Formula, feature.compute, feature.reason), "topics" in feature.needs)


RANKERS = {
    "default": Entry(Learned),
    "model": Entry(LinkProbability, needs_topics=True),
    "lda-bayes": by_feature("lda_bayes"),
    "lda-bayes-uniform": Entry(
        partial(Formula, topics.lda_bayes_uniform, "similar topics"), needs_topics=True
    ),
    "logit-expanded": Entry(LogitExpanded, needs_topics=True),
    "wsic": Entry(Wsic, needs_topics=True),
    "most-cited": by_feature("citations"),
    "tfidf": by_feature("tfidf"),
    "bm25": by_feature("bm25"),
    "citer-tfidf": by_feature("citer_tfidf"),
    "context-bm25": by_feature("context_bm25"),
    "co-citation": by_feature("co_citation"),
    "pagerank": by_feature("pagerank"),
}


def check_ranker(name: str, options: Mapping[str, Any]) -> None:
    """Refuse a name that no ranker has, or an option that this one does not take."""
    check_choice("ranker", name, RANKERS)
    try:
        inspect.signature(RANKERS[name].build).bind(None, **options)
    except TypeError as error:
        raise ValueError(f"The ranker {name} {error}.") from None


def make_ranker(name: str, source: Library | Posterior | Corpus, **options: Any) -> Ranker:
    """One of `RANKERS`. If it learns, it does so when it is first asked for a score.

    >>> corpus = Corpus.from_tokens([["a"], ["a"], ["b"]], links=[(0, 1)])
    >>> make_ranker("most-cited", corpus).score([corpus.query(2)]).tolist()
    [[0.0, 1.0, -inf]]

    Args:
        source: A posterior, a corpus if the ranker needs no topics, or a `Library` of either, which
            lets several rankers share their indexes.
        options: The ranker's own.
    """
    check_ranker(name, options)
    library = source if isinstance(source, Library) else Library(source)
    if RANKERS[name].needs_topics and "topics" not in library.holds:
        raise ValueError(f"The ranker {name} reads topics, so it needs a fitted model and not just a corpus.")
    return RANKERS[name].build(library, **options)
