"""Small parts that the stories share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import numpyro
from numpy.typing import NDArray
from numpyro import handlers

from citezoo.corpus import Corpus, Tokens
from citezoo.corpus.checks import positive
from citezoo.models.distributions import RowCategorical


@contextmanager
def token_plate(name: str, size: int) -> Iterator[None]:
    """A plate that may be empty, which NumPyro's may not. The sites of an empty one are hidden."""
    if size:
        with numpyro.plate(name, size):
            yield
    else:
        with handlers.block(), handlers.substitute(substitute_fn=lambda _: np.zeros(0, np.int32)):
            yield


def choose(name: str, table: Any, row: Any) -> Any:
    """A latent choice from a row of `table`, which NUTS and SVI sum out and Gibbs samples."""
    return numpyro.sample(name, RowCategorical(table, row), infer={"enumerate": "parallel"})


def emit(name: str, table: Any, row: Any, observed: Any) -> Any:
    """An observed draw from a row of `table`."""
    return numpyro.sample(name, RowCategorical(table, row), obs=observed)


def require_links(corpus: Corpus) -> None:
    if not len(corpus.links):
        raise ValueError(
            "This model explains citations, but the corpus has no links. Use 'lda' for text alone."
        )


def citing_side(corpus: Corpus) -> NDArray[np.bool_]:
    """Which documents are on the citing side: all but those that are cited and cite nothing."""
    return (corpus.reference_counts > 0) | (corpus.citation_counts == 0)


def on_citing_side(corpus: Corpus, tokens: Tokens) -> Tokens:
    return tokens[citing_side(corpus)[tokens.document]]


def fitted_by(engine: str) -> handlers.infer_config:
    """Inside this block, the model asks for `engine` unless the user names another."""
    return handlers.infer_config(config_fn=lambda _: {"engine": engine})


def link_weight(corpus: Corpus, share: float) -> float:
    """How often each link must count for the links to make up `share` of all observations."""
    require_links(corpus)
    positive("link_share", share, below=1)
    return share / (1 - share) * max(len(corpus.words), 1) / len(corpus.links)
