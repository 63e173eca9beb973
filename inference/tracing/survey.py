"""The sites of a whole model, without their values: shapes, axes, and what reads what."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import numpy as np
import numpyro.distributions as dist
from numpy.typing import NDArray
from numpyro import handlers
from numpyro.ops.provenance import eval_provenance

from citezoo.inference.engine import Dims
from citezoo.inference.structure import Structure
from citezoo.inference.tracing.sites import Site, abstract_latents, distribution, named_sites, support, weight

# A draw keeps the sites up to this size, or up to that of a matrix over the topics.
LARGEST_REPORTED = 2_000
LONG_AXES = {"document", "cited", "word"}


class Node(NamedTuple):
    kind: str
    """One of "continuous", "discrete", "observed", "deterministic" and "param"."""
    blank: NDArray
    """Zeros of the value's shape, which take no memory."""
    unconstrained: tuple[int, ...]
    """The shape of its value on the real line, if it is continuous or a `param`."""
    axes: tuple[str | None, ...]
    """The names that plates and `infer={"event_dims": …}` give its axes."""
    plates: frozenset[str]
    is_dirichlet: bool
    report: bool | None
    """Whether every draw keeps it, if `infer={"report": …}` says."""
    reads: frozenset[str] = frozenset()
    """The other latent sites on which its density depends, or its value if it is deterministic."""


def survey(model: Callable[[], None]) -> dict[str, Node]:
    nodes: dict[str, Node] = {}

    def look(unknown: jax.Array) -> None:
        for site in named_sites(handlers.trace(abstract_latents(model, unknown)).get_trace()):
            nodes[site["name"]] = _node(site)

    def terms(**values: jax.Array) -> dict[str, jax.Array]:
        trace = handlers.trace(handlers.substitute(model, values)).get_trace()
        return {name: _term(trace[name]) for name in nodes}

    jax.eval_shape(look, 0.0)
    latents = {
        name: jax.ShapeDtypeStruct(node.blank.shape, node.blank.dtype)
        for name, node in nodes.items()
        if node.kind not in ("observed", "deterministic")
    }
    reads = eval_provenance(terms, **latents)
    return {name: node._replace(reads=reads[name] - {name}) for name, node in nodes.items()}


def reported_dims(nodes: dict[str, Node], structure: Structure) -> Dims:
    """The sites that every draw keeps, with their axes."""
    tables = {table.site for table in structure.tables.values()}

    # Without these, a saved fit could not score a pair of documents.
    scoring = {
        name for part in structure.parts if part.observed is not None for name in nodes[part.site].reads
    }

    def is_small(node: Node) -> bool:
        return (
            node.kind in ("continuous", "deterministic", "param")
            and node.blank.size <= max(LARGEST_REPORTED, structure.topics**2)
            and LONG_AXES.isdisjoint(node.axes)
            and all(nodes[name].kind != "discrete" for name in node.reads)
        )

    return {
        name: _dims(name, node, structure.topics)
        for name, node in nodes.items()
        if name not in tables
        and ((is_small(node) or name in scoring) if node.report is None else node.report)
    }


def _term(site: Site) -> jax.Array:
    if site["type"] != "sample":
        return site["value"]
    return site["fn"].log_prob(site["value"]) * (1 if site["scale"] is None else site["scale"])


def _node(site: Site) -> Node:
    kind, shape, events = site["type"], np.shape(site["value"]), 0
    if kind == "sample":
        events = site["fn"].event_dim
        kind = (
            "observed" if site["is_observed"] else "discrete" if support(site).is_discrete else "continuous"
        )
    named = list(site.get("infer", {}).get("event_dims", ()))
    events, frames = max(events, len(named)), site.get("cond_indep_stack", ())
    plate_of = {len(shape) - events + frame.dim: frame.name for frame in frames}
    axes = [plate_of.get(axis) for axis in range(len(shape) - len(named))] + named
    is_free = kind in ("continuous", "param")
    return Node(
        kind,
        np.broadcast_to(np.zeros((), np.int32 if kind == "discrete" else np.float32), shape),
        dist.biject_to(support(site)).inverse_shape(shape) if is_free else (),
        tuple(axes),
        frozenset(frame.name for frame in frames),
        kind == "continuous" and isinstance(distribution(site), dist.Dirichlet) and weight(site) is None,
        site.get("infer", {}).get("report"),
    )


def _dims(site: str, node: Node, topics: int) -> tuple[str, ...]:
    """An axis with no name is taken for the topics if it has their number."""
    spare = (name for name in ("topic", "other_topic") if name not in node.axes)
    return tuple(
        name or (next(spare, None) if size == topics else None) or f"{site}_dim_{axis}"
        for axis, (name, size) in enumerate(zip(node.axes, node.blank.shape, strict=True))
    )
