"""Draw a corpus from a model's prior, to see what it believes or to test an engine on a known truth."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import numpyro.distributions as dist
from numpy.typing import NDArray
from numpyro import handlers
from numpyro.primitives import Messenger

from citezoo.corpus import Corpus
from citezoo.corpus.checks import whole_number
from citezoo.inference.dirichlet import log_dirichlet
from citezoo.inference.sampling import check_corpus
from citezoo.inference.simulation.corpus import as_corpus
from citezoo.inference.structure import Arrays
from citezoo.inference.tracing.sites import Site, distribution
from citezoo.models import Model, RowCategorical
from citezoo.models.lookup import find_model, model_name
from citezoo.models.pairs import Pairs
from citezoo.models.priors import Priors


@dataclass(frozen=True, repr=False)
class Simulation:
    """A simulated corpus, and the truth behind it."""

    corpus: Corpus
    sites: Arrays
    """The value of every site of the model: tables, hyperparameters, topics, words and links."""

    def __repr__(self) -> str:
        return f"Simulation of {', '.join(self.sites)}\n{self.corpus!r}"


def simulate(
    model: str | Model,
    like: Corpus | None = None,
    topics: int = 20,
    *,
    priors: Priors | None = None,
    seed: int = 0,
    **options: Any,
) -> Simulation:
    """Draw the tables from their priors, and then the words and links from the tables.

    >>> simulate("link-lda", blank_corpus(documents=30), topics=3).sites["doc_topics"].shape
    (30, 3)

    Args:
        like: Gives all that the model takes as given: the vocabulary, the metadata, the lengths, and where
            the citations stand. By default `blank_corpus()`.
        options: The model's own keywords.
    """
    function, like = find_model(model), blank_corpus() if like is None else like
    check_corpus(like)
    topics, accepted = whole_number("topics", topics, 1), inspect.signature(function)
    keywords = options | ({"priors": priors} if priors else {})
    try:
        accepted.bind(like, topics, **keywords)
    except TypeError as error:
        raise ValueError(f"{model_name(function)} {error}.") from None

    seed = whole_number("seed", seed, 0)
    story = _forward(partial(function, like, topics, **keywords), np.random.default_rng(seed), len(like))
    trace = handlers.trace(handlers.seed(story, seed)).get_trace()
    trace = {name: site for name, site in trace.items() if site["type"] != "plate"}
    corpus = as_corpus(trace, lambda corpus: function(corpus, topics, **options), like)
    return Simulation(corpus, {name: np.asarray(site["value"]) for name, site in trace.items()})


def blank_corpus(documents: int = 200, length: int = 100, words: int = 500, references: int = 3) -> Corpus:
    """A shape for `simulate` to fill. Its documents have years, venues and authors, and cite earlier ones."""
    documents, words = whole_number("documents", documents, 1), whole_number("words", words, 1)
    length, references = whole_number("length", length, 1), whole_number("references", references, 0)
    rng = np.random.default_rng(0)
    mentions = [
        (citing, cited, (number + 1) * length // (references + 1))
        for citing in range(documents)
        for number, cited in enumerate(rng.choice(citing, min(references, citing), replace=False))
    ]
    authors = rng.integers(documents // 4 + 1, size=(documents, 2))
    corpus = Corpus.from_tokens(
        [["w0"] * length] * documents,
        mentions=mentions,
        authors=[[f"Author {number}" for number in sorted(set(byline))] for byline in authors],
        years=[2000 + 20 * row // documents for row in range(documents)],
        venues=["ABC"[row % 3] for row in range(documents)],
    )
    vocabulary = tuple(f"w{number}" for number in range(words))
    return replace(corpus, vocabulary=vocabulary, words=np.arange(documents * length, dtype=np.int32) % words)


class _forward(Messenger):
    """Has each observed site drawn afresh. What it observed stays in its `infer` dictionary.

    Tables and tokens are drawn here, because JAX would compile for seconds for each of their shapes.
    """

    def __init__(self, fn: Callable, rng: np.random.Generator, documents: int) -> None:
        self.rng, self.documents = rng, documents
        super().__init__(fn)

    def process_message(self, msg: Site) -> None:
        if msg["type"] != "sample":
            return
        fn, shape = distribution(msg), msg["kwargs"].get("sample_shape", ()) + msg["fn"].shape()
        if isinstance(fn, dist.Unit):
            raise ValueError(f"Site {msg['name']!r} is a `factor`, which says nothing of how to simulate.")
        if msg["is_observed"]:
            msg.update(infer={**msg["infer"], "observed": msg["value"]}, value=None, is_observed=False)
        if msg["value"] is not None:
            return
        if type(fn) is dist.Dirichlet:
            concentration = np.broadcast_to(np.asarray(fn.concentration, float), shape)
            msg["value"] = np.exp(log_dirichlet(self.rng, concentration, axis=-1))
        elif isinstance(fn, RowCategorical):
            msg["value"] = _categorical(self.rng, np.asarray(fn.table, float), np.broadcast_to(fn.row, shape))
        elif isinstance(fn, Pairs):
            chances = np.tril(fn.link_probabilities(self.documents), -1)
            msg["value"] = np.argwhere(self.rng.random(chances.shape) < chances)


def _categorical(rng: np.random.Generator, table: NDArray, rows: NDArray) -> NDArray:
    """Row r's cumulative probabilities run from r to r + 1, so one search serves all rows."""
    cumulative = np.cumsum(table, axis=1)
    ladder = np.arange(len(table))[:, None] + cumulative / cumulative[:, -1:]
    found = np.searchsorted(ladder.ravel(), rows + rng.random(rows.shape), side="right")
    return np.minimum(found - rows * table.shape[1], table.shape[1] - 1)
