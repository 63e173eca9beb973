"""Redraw each document's path. Its tokens keep their levels, and move to the new path's nodes together."""

from math import lgamma
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citezoo.inference.gibbs.cells import compiled
from citezoo.inference.parts.graph import Graph

# So many probabilities can be multiplied before a logarithm is needed to keep them in range.
FACTORS_PER_LOG = 12


class Layout(NamedTuple):
    """What all chains share."""

    paths: NDArray[np.int32]
    levels: NDArray[np.int32]
    bounds: NDArray[np.int64]
    """Level l has the nodes from `bounds[l]` up to `bounds[l + 1]`."""
    starts: NDArray[np.int64]
    """Document d has the tokens from `starts[d]` up to `starts[d + 1]`."""
    words: NDArray[np.int32]
    graph: Graph
    node_priors: NDArray[np.float64]
    """Documents × nodes: the concentration of the mixtures."""
    path_priors: NDArray[np.float64]


class Topics(NamedTuple):
    cells: NDArray[np.float64]
    """Words × nodes: count plus prior, or the probability itself if the table is held."""
    totals: NDArray[np.float64]
    follows: float
    """One if the table is collapsed, and zero if it is held."""


class Blocks(NamedTuple):
    """What passing through a node adds to the log probability of the links, beyond its parent."""

    per_link: NDArray[np.float64]
    per_member: NDArray[np.float64]


@compiled
def move_paths(
    layout: Layout, topics: Topics, blocks: Blocks, path: NDArray, nodes: NDArray, noise: NDArray
) -> None:
    """Change `path` and each token's `nodes` in place. `noise` is Gumbel, as documents × paths."""
    takers, members = np.zeros(len(layout.paths)), np.zeros(len(layout.levels))
    for taken in path:
        _join(layout, takers, members, taken, 1)
    repeats = np.zeros((len(topics.cells), layout.paths.shape[1]))
    for document in range(len(path)):
        tokens = slice(layout.starts[document], layout.starts[document + 1])
        words, levels = layout.words[tokens], layout.levels[nodes[tokens]]
        _join(layout, takers, members, path[document], -1)
        _count(topics, words, nodes[tokens], -1)

        scores = _log_words(layout, topics, words, levels, layout.node_priors[document], repeats)
        scores += members * blocks.per_member
        for neighbour in layout.graph.others[
            layout.graph.starts[document] : layout.graph.starts[document + 1]
        ]:
            for node in layout.paths[path[neighbour]]:
                scores[node] += blocks.per_link[node]
        totals = np.log(takers + layout.path_priors) + noise[document]
        for option, on_path in enumerate(layout.paths):
            concentration = 0.0
            for node in on_path:
                totals[option] += scores[node]
                concentration += layout.node_priors[document, node]
            totals[option] -= _log_rising(concentration, len(words))

        path[document] = np.argmax(totals)
        nodes[tokens] = layout.paths[path[document]][levels]
        _count(topics, words, nodes[tokens], 1)
        _join(layout, takers, members, path[document], 1)


@compiled
def _log_words(
    layout: Layout, topics: Topics, words: NDArray, levels: NDArray, priors: NDArray, repeats: NDArray
) -> NDArray:
    """For each node, the log probability that it gives the document's tokens of its level."""
    logs, products = np.zeros(len(priors)), np.ones(len(priors))
    sizes = np.zeros(len(layout.bounds) - 1, np.int64)
    for word, level in zip(words, levels):  # noqa: B905 (Numba's zip has no `strict`)
        first, end = np.uint64(layout.bounds[level]), np.uint64(layout.bounds[level + 1])
        for node in range(first, end):
            products[node] *= topics.cells[word, node] + repeats[word, level]
        repeats[word, level] += topics.follows
        sizes[level] += 1
        if sizes[level] % FACTORS_PER_LOG == 0:
            for node in range(first, end):
                logs[node], products[node] = logs[node] + np.log(products[node]), 1
    for token, word in enumerate(words):
        repeats[word, levels[token]] = 0
    for node, level in enumerate(layout.levels):
        logs[node] += np.log(products[node]) + _log_rising(priors[node], sizes[level])
        if topics.follows:
            logs[node] -= _log_rising(topics.totals[node], sizes[level])
    return logs


@compiled
def _log_rising(start: float, count: int) -> float:
    return lgamma(start + count) - lgamma(start)


@compiled
def _count(topics: Topics, words: NDArray, nodes: NDArray, change: int) -> None:
    for token, node in enumerate(nodes):
        topics.cells[words[token], node] += change * topics.follows
        topics.totals[node] += change * topics.follows


@compiled
def _join(layout: Layout, takers: NDArray, members: NDArray, path: int, change: int) -> None:
    takers[path] += change
    for node in layout.paths[path]:
        members[node] += change
