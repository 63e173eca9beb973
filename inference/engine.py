"""What the run loop needs from an engine. An engine starts chains, and a chain takes steps."""

from collections.abc import Callable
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
        """One sweep. If the chain has a `warm_step` too, the warm-up calls that instead."""

    def state(self) -> Arrays:
        """All that `Engine.start` needs to continue from here."""

    def stats(self) -> dict[str, float]:
        """Sample statistics, with the log joint as "lp"."""

    def topic_shares(self) -> NDArray:
        """The share of all tokens that each topic has."""

    def parameters(self) -> Arrays:
        """The small sampled quantities that `Engine.dims` lists."""

    def table(self, name: str, items: Items = ALL) -> NDArray:
        """A table as items × topics: its value, or its mean given the topics if it is collapsed."""

    def concentration(self, name: str) -> NDArray | None:
        """A table's current Dirichlet concentration, if it has one."""

    def snapshot(self) -> dict[str, csr_array]:
        """Each table's counts as items × topics, and as `LINK_TOPICS` those of each link of the corpus.

        Empty if the engine does not assign topics to tokens.
        """


class Engine(Protocol):
    """A way to fit one model to one corpus.

    It may also have `means`: the axes of quantities that are too large to keep in every draw. Its
    chains then have a method `means()` that gives them, and only their running means are kept.
    """

    structure: Structure
    method: Method
    """Unless "mcmc", the warm-up optimises, and the chains are restarts with one draw each: the result."""
    dims: Dims
    """The axes of each of a chain's `parameters`. Those whose name ends in "topic" are aligned."""
    threads: int
    """How many threads one chain keeps busy."""

    def start(self, key: NDArray[np.uint32], state: Arrays | None = None) -> Chain: ...

    def pointwise(self, sample: Tokens) -> Callable[[Any], NDArray]:
        """A function from a chain to the log-likelihood of each word of `sample`, fit for `loo`."""
