"""Topics that form a tree, and documents that each keep to one path of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from jax.scipy.special import xlog1py, xlogy
from numpy.typing import NDArray

from citezoo.models.distributions import RowCategorical
from citezoo.models.pairs import Pairs


@dataclass(frozen=True, eq=False)
class Tree:
    """Each node is a topic. Nodes are numbered level by level, and every leaf is on the last level."""

    paths: NDArray[np.int32]
    """Paths × levels: the nodes from the root to each leaf."""

    @classmethod
    def balanced(cls, nodes: int, depth: int) -> Self:
        """The tree that branches about equally often on each level. With few nodes it is shallower."""
        depth = min(depth, nodes, max(2, (nodes + 1).bit_length() - 1))
        branching = np.linspace(1, nodes, 100 * nodes)
        powers = branching[:, None] ** np.arange(depth)
        widths = np.rint(powers[np.argmin(np.abs(powers.sum(axis=1) - nodes))]).astype(int)
        widths[-1] = nodes - widths[:-1].sum()
        places = [np.arange(widths[-1])]
        for level in reversed(range(depth - 1)):
            places.insert(0, places[0] * widths[level] // widths[level + 1])
        return cls((np.column_stack(places) + np.cumsum(widths) - widths).astype(np.int32))

    @cached_property
    def on_path(self) -> NDArray[np.bool_]:
        """Paths × nodes."""
        return (self.paths[:, :, None] == np.arange(self.paths.max() + 1)).any(axis=1)

    @cached_property
    def levels(self) -> NDArray[np.int32]:
        """Each node's level."""
        return (np.searchsorted(self.paths[0], np.arange(self.paths.max() + 1), "right") - 1).astype(np.int32)

    @cached_property
    def children(self) -> NDArray[np.bool_]:
        """Parents × children."""
        children = np.zeros((len(self.levels),) * 2, bool)
        children[self.paths[:, :-1], self.paths[:, 1:]] = True
        return children

    def tally_pairs(self, path: Any, links: NDArray) -> tuple[Any, Any]:
        """For each node, the links and all the pairs whose deepest shared node it is."""
        under = self.on_path[path] if isinstance(path, np.ndarray) else jnp.asarray(self.on_path)[path]
        linked, members = (under[links[:, 0]] & under[links[:, 1]]).sum(axis=0), 1.0 * under.sum(axis=0)
        pairs = members * (members - 1) / 2
        return linked - linked @ self.children.T, pairs - pairs @ self.children.T


class OnPath(RowCategorical):
    """A topic from a document's row of `mixtures`, among only the nodes on that document's path."""

    def __init__(self, mixtures: Any, document: NDArray, tree: Tree, path: Any) -> None:
        self.mixtures, self.tree, self.path = mixtures, tree, path
        allowed = mixtures * jnp.asarray(tree.on_path)[path]
        super().__init__(allowed / allowed.sum(axis=1, keepdims=True), document)


def choose_on_path(name: str, mixtures: Any, document: NDArray, tree: Tree, path: Any) -> Any:
    """A latent level of each token's path, given as the topic that stands there."""
    return numpyro.sample(name, OnPath(mixtures, document, tree, path))


class BlockLinks(Pairs):
    """Two documents link with the density of the deepest node that their paths share."""

    kind = "block"

    def __init__(self, tree: Tree, path: Any, densities: Any) -> None:
        self.tree, self.path, self.densities = tree, path, densities
        super().__init__()

    def log_prob(self, value: Any) -> jax.Array:
        linked, pairs = self.tree.tally_pairs(self.path, value)
        return (xlogy(1.0 * linked, self.densities) + xlog1py(pairs - linked, -self.densities)).sum()

    def link_probabilities(self, documents: int, rows: Any = slice(None)) -> NDArray:
        under, densities = self.tree.on_path[np.asarray(self.path)], np.asarray(self.densities)
        return (under[rows] * (densities - densities @ self.tree.children)) @ under.T
