"""A corpus as a NetworkX graph, and back. An edge runs from the citing document to the cited one."""

from dataclasses import replace

import networkx as nx

from citezoo.corpus.corpus import Corpus
from citezoo.corpus.recipe import Recipe

ATTRIBUTES = {"title": "titles", "authors": "authors", "year": "years", "venue": "venues", "label": "labels"}


def to_networkx(corpus: Corpus, tokens: bool) -> nx.DiGraph:
    graph = nx.DiGraph(radius=corpus.radius)
    for row, node in enumerate(corpus.ids):
        known = {name: getattr(corpus, column)[row] for name, column in ATTRIBUTES.items()}
        known |= {"doi": corpus.dois[row]}
        graph.add_node(node, **{name: value for name, value in known.items() if value})
        if tokens:
            words = corpus.words[corpus.offsets[row] : corpus.offsets[row + 1]].tolist()
            graph.nodes[node]["tokens"] = [corpus.vocabulary[word] for word in words]
    positions: list[list[int]] = [[] for _ in corpus.links]
    for link, position in corpus.mentions.tolist():
        positions[link].append(position)
    for (citing, cited), mentions in zip(corpus.links.tolist(), positions, strict=True):
        graph.add_edge(corpus.ids[citing], corpus.ids[cited], **({"mentions": mentions} if tokens else {}))
    if tokens:
        graph.graph["recipe"] = corpus.recipe
    return graph


def edges(graph: nx.Graph) -> list[tuple]:
    """The (citing, cited, attributes) of each link. An undirected edge links both ways."""
    return list(graph.to_directed(as_view=True).edges(data=True))


def from_token_graph(graph: nx.Graph) -> Corpus:
    """The corpus of a graph whose nodes have `tokens`, or no words at all."""
    row = {node: at for at, node in enumerate(graph)}

    def column(name: str) -> list:
        return [value for _, value in graph.nodes(data=name)]

    corpus = Corpus.from_tokens(
        [() if tokens is None else tokens for tokens in column("tokens")],
        [(row[a], row[b]) for a, b, _ in edges(graph)],
        mentions=[(row[a], row[b], at) for a, b, data in edges(graph) for at in data.get("mentions", ())],
        ids=list(map(str, graph)),
        radius=graph.graph.get("radius", Corpus.radius),
        **{plural: column(name) for name, plural in ATTRIBUTES.items()},
    )
    recipe = graph.graph.get("recipe")
    return replace(
        corpus, dois=tuple(column("doi")), recipe=recipe if isinstance(recipe, Recipe) else corpus.recipe
    )
