"""What the run loop needs from an engine. An engine starts chains, and a chain takes steps."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.corpus import Tokens
from citezoo.inference.structure import Arrays, Structure

Dims = dict[str, tuple[str, ...]]
Items = NDArray[np.integer] | slice
ALL = slice(None)
Method = Literal["mcmc", "variational", "point"]

LINK_TOPICS = "link_topics"
# Means that some engines keep: each link's share of its citing document's tokens in each topic, whether
# a document's path passes through each topic, and each topic's level on each path (one at the root).
INFLUENCE, DOC_NODES, TREE = "influence", "doc_nodes", "tree"


class Chain(Protocol):
    """One chain's current state. Its randomness depends only on its key and the number of the sweep."""

    def step(self, sweep: int) -> None:
        """One sweep."""

    def warm_step(self, sweep: int) -> None:
        """One sweep of the warm-up, which need not be exact."""
        self.step(sweep)

    def state(self) -> Arrays:
        """All that `Engine.start` needs to continue from here."""

    def stats(self) -> dict[str, float]:
        """Sample statistics, with the log joint as "lp"."""

    def topic_shares(self) -> NDArray:
        """The share of all tokens that each topic has."""

    def parameters(self) -> Arrays:
        """The small sampled quantities that `Engine.dims` lists."""

    def means(self) -> Arrays:
        """The large quantities that `Engine.means` lists."""
        return {}

    def table(self, name: str, items: Items = ALL) -> NDArray:
        """A table as items × topics: its value, or its mean given the topics if it is collapsed."""

    def unscaled(self, name: str) -> tuple[NDArray, NDArray | float]:
        """A table before each topic is divided by its total, and those totals. This may spare a copy."""
        return self.table(name), 1.0

    def concentration(self, name: str) -> NDArray | None:
        """A table's current Dirichlet concentration, if it has one."""

    def snapshot(self) -> dict[str, csr_array]:
        """Each table's counts as items × topics, and as `LINK_TOPICS` those of each link of the corpus.

        Empty if the engine does not assign topics to tokens.
        """


class Engine(Protocol):
    """A way to fit one model to one corpus. An engine inherits from this for the defaults."""

    structure: Structure
    method: Method
    """Unless "mcmc", the warm-up optimises, and the chains are restarts with one draw each: the result."""
    dims: Dims
    """The axes of each of a chain's `parameters`. Those whose name ends in "topic" are aligned."""
    means: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    """The axes of the quantities that are too large for every draw. Only their running means are kept."""
    threads: int = 1
    """How many threads one chain keeps busy."""
    default_warmup: int | None = None
    """Set by an engine that adapts, and so must know its warm-up ahead. It is told the run's as `warmup`."""

    def start(self, key: NDArray[np.uint32], state: Arrays | None = None) -> Chain: ...

    def pointwise(self, sample: Tokens) -> Callable[[Any], NDArray]:
        """A function from a chain to the log-likelihood of each word of `sample`, fit for `loo`."""
