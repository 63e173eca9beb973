"""Which references shaped a paper, by the copycat and citation influence models."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from citezoo.evaluation.topics import overview
from citezoo.inference import Posterior
from citezoo.inference.engine import INFLUENCE

WORDS = 4


def influence(posterior: Posterior, id: str | None = None) -> pd.DataFrame:
    """The references of one paper or of all, each paper's strongest first.

    `strength` is the share of the citing paper's words that came through the reference, and `low` and
    `high` are its range over the chains. `topic` and `words` name the topic that it gave most of.
    Where the model lets a paper bring topics of its own, that share has a row in which it cites itself.
    """
    corpus, links = posterior.corpus, links_of(posterior, id)
    citing, cited = corpus.links[links].T
    strengths, by_topic = posterior.mean(INFLUENCE)[:, links].sum(axis=2), topics_given(posterior, links)
    topics = np.where(by_topic.any(axis=1), by_topic.argmax(axis=1), -1)
    if "own" in posterior.schema.parts["sources"]:
        citers, places = np.unique(citing, return_inverse=True)
        own = (corpus.lengths[citers] > 0) - np.array([np.bincount(places, chain) for chain in strengths])
        citing, cited = np.append(citing, citers), np.append(cited, citers)
        strengths, topics = np.hstack([strengths, own.clip(0)]), np.append(topics, np.full(len(citers), -1))

    order = np.lexsort((-strengths.mean(axis=0), citing))
    citing, cited, strengths, topics = citing[order], cited[order], strengths[:, order], topics[order]
    table = pd.DataFrame(
        {
            "citing": [corpus.ids[row] for row in citing],
            "cited": [corpus.ids[row] for row in cited],
            "title": [corpus.titles[row] for row in cited],
            "year": pd.array([corpus.years[row] for row in cited], "Int64"),
            "strength": strengths.mean(axis=0),
            "low": strengths.min(axis=0),
            "high": strengths.max(axis=0),
            "topic": pd.Series(topics, dtype="Int64").mask(topics < 0),
            "words": overview(posterior, WORDS)["words"].reindex(topics).to_numpy(),
        }
    )
    return (
        table.set_index(["citing", "cited"])
        if id is None
        else table.drop(columns="citing").set_index("cited")
    )


def links_of(posterior: Posterior, id: str | None) -> NDArray[np.intp]:
    """The rows of the corpus's links that this paper makes."""
    if INFLUENCE not in posterior.means:
        raise ValueError(
            f"This {posterior.settings.engine} fit of {posterior.settings.model} does not trace words "
            "to references. Fit 'citation-influence' or 'copycat' with the default engine."
        )
    citing = posterior.corpus.links[:, 0]
    links = np.arange(len(citing)) if id is None else np.flatnonzero(citing == posterior.corpus.row(id))
    if not len(links):
        raise ValueError(f"{id!r} cites no document of the corpus, so no reference shaped it.")
    return links


def topics_given(posterior: Posterior, links: NDArray) -> NDArray:
    """Links × topics: each link's strength, pooled over the chains, divided among the consensus topics."""
    by_chain = posterior.mean(INFLUENCE)[:, links]
    shares = posterior.consensus(by_chain)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return shares * by_chain.sum(axis=2).mean(axis=0)[:, None]
