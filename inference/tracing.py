"""Read a model's structure off its trace, without sampling anything."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from numpy.typing import NDArray
from numpyro import handlers
from numpyro.primitives import Messenger

from citezoo.corpus import Corpus
from citezoo.inference.structure import (
    DOC_TOPICS,
    TOPIC_LINKS,
    TOPIC_WORDS,
    Group,
    Lookup,
    Structure,
    Table,
    UnsupportedModelError,
)
from citezoo.models import RowCategorical

Site = dict[str, Any]


class _abstract_latents(Messenger):
    """Gives each latent site a value of its own that has a shape and no content."""

    def __init__(self, fn: Callable, unknown: jax.Array) -> None:
        self.unknown = unknown
        super().__init__(fn)

    def process_message(self, msg: Site) -> None:
        if msg["type"] == "sample" and msg["value"] is None:
            kind = int if msg["fn"].support.is_discrete else float
            shape = msg["kwargs"].get("sample_shape", ()) + msg["fn"].shape()
            msg["value"] = jnp.broadcast_to(self.unknown.astype(kind) + 0, shape)


def read_structure(model: Callable[[], None], corpus: Corpus | None = None) -> Structure:
    """Trace `model`, whose arguments are bound. `corpus` lets its tables be recognised under any name."""
    structure = None
    # Whatever a model builds with `jnp` is abstract in a plain trace. Only then is a second one paid for.
    with suppress(UnsupportedModelError):
        structure = _trace(model, nullcontext)
    if not structure or any(
        t.concentration is None and "prior" not in t.infer for t in structure.tables.values()
    ):
        structure = _trace(model, jax.ensure_compile_time_eval)
    return _name_roles(structure, corpus) if corpus else structure


def _trace(model: Callable[[], None], evaluation: Callable[[], AbstractContextManager]) -> Structure:
    found = []

    def run(unknown: jax.Array) -> None:
        with evaluation():
            found.append(_read(model, handlers.trace(_abstract_latents(model, unknown)).get_trace()))

    jax.eval_shape(run, 0.0)
    # JAX may keep `run` in a cache, so leave nothing large behind in it.
    return found.pop()


def _read(model: Callable[[], None], trace: dict[str, Site]) -> Structure:
    named = [site for site in trace.values() if site["type"] in ("sample", "deterministic")]
    latent = {id(site["value"]): site for site in reversed(named) if _is_abstract(site["value"])}
    tables: dict[str, Table] = {}
    groups: dict[int, Group] = {}
    parameters, widths = [], {}

    for site in trace.values():
        if site["type"] == "param":
            raise UnsupportedModelError(site["name"], "is a `param`, which has no prior")
        if site["type"] != "sample":
            continue
        fn = _distribution(site)
        if not isinstance(fn, RowCategorical):
            if site["is_observed"] or fn.support.is_discrete:
                raise UnsupportedModelError(site["name"], f"is {_describe(fn)}, not a RowCategorical")
            parameters.append(site["name"])
            continue
        if id(fn.table) not in latent:
            raise UnsupportedModelError(site["name"], "reads a table that is not itself a latent site")

        table = _table(latent[id(fn.table)], is_mixture=not site["is_observed"])
        if tables.setdefault(table.site, table).is_mixture != table.is_mixture:
            raise UnsupportedModelError(
                site["name"], f"uses {table.site!r} both to choose topics and to emit"
            )
        widths[site["name"]] = jnp.shape(fn.table)[table.is_mixture]
        if table.is_mixture:
            groups[id(site["value"])] = Group(_lookup(site, table, fn.row), ())
        elif id(fn.row) in groups and fn.row.shape == site["fn"].batch_shape:
            groups[id(fn.row)] = _with_emission(groups[id(fn.row)], _lookup(site, table, site["value"]))
        else:
            raise UnsupportedModelError(site["name"], "does not take its row from its own token's topic")

    if not groups:
        raise ValueError("The model has no tokens to explain. Is every document of the corpus empty?")
    topics = next(iter(widths.values()))
    for name, width in widths.items():
        if width != topics:
            raise UnsupportedModelError(name, f"has {width} topics where earlier sites have {topics}")
    others = tuple(name for name in parameters if name not in tables and _is_used(trace[name], tables))
    return Structure(model, topics, tables, tuple(groups.values()), others)


def _is_abstract(value: Any) -> bool:
    return isinstance(value, jax.core.Tracer)


def _is_used(site: Site, tables: dict[str, Table]) -> bool:
    """A fixed Dirichlet that no token reads, beside tables that depend on nothing, integrates to one."""
    fn = _distribution(site)
    is_fixed = isinstance(fn, dist.Dirichlet) and not _is_abstract(fn.concentration)
    return not is_fixed or any(table.concentration is None for table in tables.values())


def _describe(fn: dist.Distribution) -> str:
    return "a `factor`" if isinstance(fn, dist.Unit) else f"a {type(fn).__name__}"


def _distribution(site: Site) -> dist.Distribution:
    """The site's distribution without the wrappers of plates. It must count exactly once."""
    if site["scale"] is not None and (_is_abstract(site["scale"]) or np.any(np.asarray(site["scale"]) != 1)):
        raise UnsupportedModelError(site["name"], "is scaled or subsampled")
    fn = site["fn"]
    while isinstance(fn, dist.ExpandedDistribution | dist.Independent):
        fn = fn.base_dist
    if isinstance(fn, dist.MaskedDistribution):
        raise UnsupportedModelError(site["name"], "is masked")
    return fn


def _table(site: Site, is_mixture: bool) -> Table:
    fn = _distribution(site) if site["type"] == "sample" else None
    concentration = None
    if isinstance(fn, dist.Dirichlet) and not _is_abstract(fn.concentration):
        concentration = np.atleast_2d(np.asarray(fn.concentration, np.float64))
        if not np.all(np.isfinite(concentration) & (concentration > 0)):
            raise ValueError(f"The concentration of {site['name']!r} must be positive and finite.")
        for axis in (0, 1):
            if np.all(concentration == concentration.take([0], axis)):
                concentration = concentration.take([0], axis)
        concentration = concentration if is_mixture else concentration.T
    infer = site.get("infer", {})
    axes = [frame.name for frame in site["cond_indep_stack"]] if is_mixture else infer.get("event_dims")
    axis = axes[-1] if axes else f"{site['name']}_item"
    return Table(site["name"], is_mixture, site["value"].shape[not is_mixture], axis, concentration, infer)


def _lookup(site: Site, table: Table, item: Any) -> Lookup:
    """Check the items here, once: the compiled sweep trusts them."""
    name, shape = site["name"], site["fn"].batch_shape
    if _is_abstract(item):
        raise UnsupportedModelError(name, "reads an item that depends on another latent site")
    item = np.asarray(item)
    if item.dtype.kind not in "iu" or item.min() < 0 or item.max() >= table.items:
        raise ValueError(
            f"Site {name!r} must index {table.site!r} with integers from 0 to {table.items - 1}."
        )
    if np.broadcast_shapes(item.shape, shape) != shape:
        raise UnsupportedModelError(name, "observes several items for one topic")
    return Lookup(name, table.site, np.broadcast_to(item.astype(np.int32, copy=False), shape).reshape(-1))


def _with_emission(group: Group, emission: Lookup) -> Group:
    if group.items(emission.table) is not None:
        raise UnsupportedModelError(emission.site, f"is a second draw of one token from {emission.table!r}")
    return replace(group, emissions=(*group.emissions, emission))


def _name_roles(structure: Structure, corpus: Corpus) -> Structure:
    """Give the tables over the corpus's documents, words and cited documents their usual names."""
    documents, words = len(corpus), len(corpus.vocabulary)
    roles: list[tuple[str, str, bool, int, NDArray]] = [
        (DOC_TOPICS, "document", True, documents, np.arange(documents)),
        (TOPIC_WORDS, "word", False, words, corpus.words),
        (TOPIC_LINKS, "cited", False, documents, corpus.links[:, 1]),
    ]
    tables, names = dict(structure.tables), {name: name for name in structure.tables}
    for role, axis, is_mixture, items, seen in roles:
        fitting = (
            name
            for name, table in tables.items()
            if (table.is_mixture, table.items) == (is_mixture, items)
            and names[name] not in (DOC_TOPICS, TOPIC_WORDS, TOPIC_LINKS)
            and np.isin(np.flatnonzero(structure.usage(name)), seen).all()
        )
        if name := role if role in tables else next(fitting, None):
            names[name], tables[name] = role, replace(tables[name], axis=axis)

    groups = []
    for group in structure.groups:
        mixture, *emissions = (replace(lookup, table=names[lookup.table]) for lookup in group.lookups)
        groups.append(Group(mixture, tuple(emissions)))
    tables = {names[name]: table for name, table in tables.items()}
    return replace(structure, tables=tables, groups=tuple(groups), corpus=corpus)
