"""Describe the models of the zoo, and draw any model's plate diagram."""

import inspect
from functools import partial
from typing import TYPE_CHECKING, Any

from citezoo.corpus import Corpus
from citezoo.inference.tracing.survey import Node, survey
from citezoo.models import Model
from citezoo.models.catalogue import CATALOGUE
from citezoo.models.lookup import find_model

if TYPE_CHECKING:
    import graphviz

EXAMPLE_TOPICS = 3


def describe(name: str) -> dict[str, Any]:
    """A model's entry in the catalogue, with its story and its own options, as plain data."""
    model = find_model(name)
    summary, _, story = (inspect.getdoc(model) or "").partition("\n\n")
    options = list(inspect.signature(model).parameters.values())[3:]
    return {
        "name": name,
        "summary": summary,
        "story": " ".join(story.split()),
        **vars(CATALOGUE[name]),
        "options": {option.name: option.default for option in options},
    }


def plate_diagram(model: str | Model, corpus: Corpus | None = None) -> "graphviz.Digraph":
    """The diagram of a model of the zoo, or of your own. Observed sites are shaded.

    It shows in a notebook, and `.render(outfile="model.svg")` saves it. Both need Graphviz's `dot`.
    """
    import graphviz

    nodes = _sites(model, corpus)
    diagram = graphviz.Digraph(
        graph_attr={
            "rankdir": "LR",
            "fontname": "Helvetica",
            "fontsize": "10",
            "labeljust": "r",
            "labelloc": "b",
        },
        node_attr={
            "fontname": "Helvetica",
            "fontsize": "11",
            "style": "filled",
            "height": "0.35",
            "margin": "0.02",
        },
        edge_attr={"arrowsize": "0.7"},
    )
    for number, (plate, names) in enumerate(_by_plate(nodes).items()):
        with diagram.subgraph(name=f"cluster_{number}" if plate else None) as box:
            box.attr(label=graphviz.escape(plate), style="rounded", color="#6b7785")
            for name in names:
                box.node(name, fillcolor="#d5dbe1" if nodes[name].kind == "observed" else "white")
    diagram.edges((parent, name) for name, node in nodes.items() for parent in nodes if parent in node.reads)
    return diagram


def plate_text(model: str | Model, corpus: Corpus | None = None) -> str:
    """The same diagram for a terminal. Each site names what it reads, and observed ones stand in brackets."""
    nodes, lines = _sites(model, corpus), []
    for plate, names in _by_plate(nodes).items():
        rows = [_line(name, nodes) for name in names]
        width = max(len(plate) + 1, *map(len, rows))
        boxed = [
            f"┌─ {plate} ".ljust(width + 3, "─") + "┐",
            *(f"│ {row:{width}} │" for row in rows),
            f"└{'─' * (width + 2)}┘",
        ]
        lines += boxed if plate else [f"  {row}" for row in rows]
    return "\n".join(lines)


def _line(name: str, nodes: dict[str, Node]) -> str:
    parents = ", ".join(parent for parent in nodes if parent in nodes[name].reads)
    return (f"[{name}]" if nodes[name].kind == "observed" else name) + (f" ← {parents}" if parents else "")


def _sites(model: str | Model, corpus: Corpus | None) -> dict[str, Node]:
    nodes = survey(partial(find_model(model), _example() if corpus is None else corpus, EXAMPLE_TOPICS))
    return {name: node for name, node in nodes.items() if node.kind != "deterministic"}


def _by_plate(nodes: dict[str, Node]) -> dict[str, list[str]]:
    """The sites under the name of their plates. A table's plate of one row is no plate."""
    plates: dict[str, list[str]] = {}
    for name, node in nodes.items():
        plates.setdefault(" × ".join(sorted(node.plates - {f"{name}_row"})), []).append(name)
    return plates


def _example() -> Corpus:
    """It has all that any model needs: authors, a link with a context and a link without."""
    tokens, authors = [["a", "b", "c", "a"], ["b"], ["c"]], [["A", "B"], ["A"], ["B"]]
    return Corpus.from_tokens(tokens, [(0, 2)], mentions=[(0, 1, 1)], authors=authors, radius=1)
