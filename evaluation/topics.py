"""A posterior's topics as tables."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from citezoo.corpus import Corpus, Document
from citezoo.corpus.checks import whole_number
from citezoo.inference import DOC_TOPICS, TOPIC_LINKS, TOPIC_WORDS, Posterior


def by_topic(values: NDArray, names: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(values, names, pd.RangeIndex(values.shape[1], name="topic"))


def table(posterior: Posterior, name: str) -> pd.DataFrame:
    """One table, with an item a row and a topic a column."""
    values = posterior.table(name)
    return by_topic(
        values, pd.Index(posterior.item_names(name), name=posterior.schema.axes.get(name, "document"))
    )


def inferred(posterior: Posterior, texts: Iterable[str | Document]) -> pd.DataFrame:
    """The mixtures of new texts, each under its id or else its number."""
    queries = [posterior.corpus.encode(text) for text in texts]
    names = pd.Index([query.id or number for number, query in enumerate(queries)], name="document")
    return by_topic(posterior.consensus_mixtures(posterior.infer(queries)), names)


def top_words(posterior: Posterior, n: int = 10) -> pd.DataFrame:
    top = _top(posterior.table(TOPIC_WORDS), n, "probability")
    top.insert(0, "word", [posterior.corpus.vocabulary[word] for word in top.pop("item")])
    return top


def top_cited(posterior: Posterior, n: int = 5) -> pd.DataFrame:
    corpus = posterior.corpus
    if TOPIC_LINKS in posterior.tables:
        weights = posterior.table(TOPIC_LINKS)
    else:
        weights = citations_by_topic(corpus, posterior.table(DOC_TOPICS))
    return _describe(posterior, _top(weights, n, "probability", np.unique(corpus.links[:, 1])))


def citations_by_topic(corpus: Corpus, mixtures: NDArray) -> NDArray:
    """Stands in for a table of links: a citation counts toward the topics of the document that makes it."""
    weights = corpus.adjacency.T @ mixtures
    return weights / np.maximum(weights.sum(axis=0), np.finfo(np.float32).tiny)


def topic_citations(posterior: Posterior) -> pd.DataFrame:
    """The links from each topic to each topic. A link is shared out by the mixtures at both its ends."""
    mixtures = posterior.table(DOC_TOPICS)
    flows = pd.DataFrame(mixtures.T @ (posterior.corpus.adjacency @ mixtures))
    return flows.rename_axis(index="citing topic", columns="cited topic")


def neighbours(flows: pd.DataFrame, n: int = 5) -> pd.DataFrame:
    """The topics that take the largest shares of each row of `topic_citations`, by topic and rank."""
    shares = flows.to_numpy().T / np.maximum(flows.sum(axis=1).to_numpy(), np.finfo(np.float32).tiny)
    return _top(shares, n, "share").rename(columns={"item": "other"})


def top_documents(posterior: Posterior, n: int = 5) -> pd.DataFrame:
    has_text = np.flatnonzero(posterior.corpus.lengths)
    return _describe(posterior, _top(posterior.table(DOC_TOPICS), n, "share", has_text))


def overview(posterior: Posterior, words: int = 8) -> pd.DataFrame:
    """A topic a row: its share of the tokens, the share of the chains that found it, and its top words."""
    topics = pd.DataFrame({"share": posterior.shares, "stability": posterior.stability}).rename_axis("topic")
    if TOPIC_WORDS in posterior.tables:
        topics["words"] = top_words(posterior, words).groupby("topic")["word"].agg(" ".join)
    return topics


def _top(weights: NDArray, n: int, column: str, among: NDArray | None = None) -> pd.DataFrame:
    """The `n` heaviest items of each topic, indexed by topic and rank."""
    among = np.arange(len(weights)) if among is None else among
    n, rows = min(whole_number("n", n, 1), len(among)), -weights[among].T
    best = np.sort(np.argpartition(rows, n - 1)[:, :n]) if n else np.zeros((len(rows), 0), int)
    best = np.take_along_axis(best, np.argsort(np.take_along_axis(rows, best, 1), kind="stable"), 1)
    index = pd.MultiIndex.from_product([range(len(rows)), range(1, n + 1)], names=["topic", "rank"])
    return pd.DataFrame(
        {"item": among[best].ravel(), column: -np.take_along_axis(rows, best, 1).ravel()}, index
    )


def _describe(posterior: Posterior, top: pd.DataFrame) -> pd.DataFrame:
    corpus, rows = posterior.corpus, top.pop("item")
    top.insert(0, "id", [corpus.ids[row] for row in rows])
    top.insert(1, "title", [corpus.titles[row] for row in rows])
    top.insert(2, "year", pd.array([corpus.years[row] for row in rows], "Int64"))
    return top
