"""Read a model's structure off its trace, without sampling anything."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from numpy.typing import NDArray
from numpyro import handlers

from citezoo.corpus import Corpus
from citezoo.inference.parts.reading import put_back, take_out
from citezoo.inference.structure import (
    Group,
    Lookup,
    Structure,
    Table,
    UnsupportedModelError,
)
from citezoo.inference.tracing.roles import ROLES, name_roles
from citezoo.inference.tracing.sites import (
    Site,
    abstract_latents,
    distribution,
    is_abstract,
    latent_sites,
    named_sites,
    support,
    weight,
)
from citezoo.models import RowCategorical

# NumPyro has one stack of handlers for all threads, so two traces at once would mix.
HANDLER_STACK = threading.RLock()


def read_structure(model: Callable[[], None], corpus: Corpus | None = None, topics: int = 0) -> Structure:
    """Trace `model`, whose arguments are bound.

    `corpus` lets its tables be recognised under any name, and `topics` even where no `RowCategorical`
    reads them. Sites outside the shape are listed in `extras`: see `Structure.require_plain`.
    """
    structure = _trace(model, topics, nullcontext)
    # Whatever a model builds with `jnp` is abstract in a plain trace. Only then is a second one paid for.
    unknown = (t.concentration is None and "prior" not in t.infer for t in structure.tables.values())
    if structure.extras or any(unknown):
        structure = _trace(model, topics, jax.ensure_compile_time_eval)
    return put_back(name_roles(structure, corpus) if corpus else structure)


def _trace(
    model: Callable[[], None], topics: int, evaluation: Callable[[], AbstractContextManager]
) -> Structure:
    found = []

    def run(unknown: jax.Array) -> None:
        with evaluation():
            parts, trace = take_out(handlers.trace(abstract_latents(model, unknown)).get_trace())
            found.append(replace(_read(model, topics, trace), parts=parts))

    with HANDLER_STACK:
        jax.eval_shape(run, 0.0)
    # JAX may keep `run` in a cache, so leave nothing large behind in it.
    return found.pop()


def _read(model: Callable[[], None], topics: int, trace: dict[str, Site]) -> Structure:
    named, latent = named_sites(trace), latent_sites(trace)
    samples = [site for site in named if site["type"] == "sample"]
    tables: dict[str, Table] = {}
    groups: dict[int, Group] = {}
    parameters, extras = [], {}

    for site in samples:
        name, fn = site["name"], distribution(site)
        if isinstance(fn, RowCategorical):
            try:
                _add_draw(site, latent, tables, groups)
            except UnsupportedModelError as error:
                extras[name] = error.reason
        elif site["is_observed"] or fn.support.is_discrete:
            extras[name] = f"is {_describe(fn)}, not a RowCategorical"
        else:
            parameters.append(name)
            if weight(site) is not None:
                extras[name] = "is scaled or masked"

    if not groups and not extras:
        raise ValueError("The model has no tokens to explain. Is every document of the corpus empty?")
    if tables:
        first = next(iter(tables.values()))
        topics = trace[first.site]["value"].shape[first.is_mixture]
    if extras:
        tables |= {t.site: t for t in _tables_by_shape(latent.values(), topics) if t.site not in tables}
    others = tuple(n for n in parameters if n not in tables and (extras or _is_used(trace[n], tables)))
    free = tuple(site["name"] for site in named if site["type"] == "param")
    engine = next((site["infer"]["engine"] for site in samples if "engine" in site["infer"]), None)
    return Structure(model, topics, tables, tuple(groups.values()), others, None, extras, free, engine)


def _add_draw(
    site: Site, latent: dict[int, Site], tables: dict[str, Table], groups: dict[int, Group]
) -> None:
    """Make a `RowCategorical` the start of a group if it is latent, and an emission if it is observed."""
    name, fn = site["name"], distribution(site)
    if id(fn.table) not in latent:
        raise UnsupportedModelError(name, "reads a table that is not itself a latent site")
    table = _table(latent[id(fn.table)], is_mixture=not site["is_observed"])
    if tables.get(table.site, table).is_mixture != table.is_mixture:
        raise UnsupportedModelError(name, f"uses {table.site!r} both to choose topics and to emit")
    width = jnp.shape(fn.table)[table.is_mixture]
    for other in latent.values():
        if (known := tables.get(other["name"])) and width != (
            topics := other["value"].shape[known.is_mixture]
        ):
            raise UnsupportedModelError(name, f"has {width} topics where earlier sites have {topics}")

    if table.is_mixture:
        groups[id(site["value"])] = Group(_lookup(site, table, fn.row), (), _weights(site))
    elif id(fn.row) in groups and fn.row.shape == site["fn"].batch_shape:
        emission = _lookup(site, table, site["value"])
        groups[id(fn.row)] = _with_emission(groups[id(fn.row)], emission, _weights(site))
    else:
        raise UnsupportedModelError(name, "does not take its row from its own token's topic")
    tables.setdefault(table.site, table)


def _tables_by_shape(sites: Iterable[Site], topics: int) -> Iterator[Table]:
    """Tables that the model indexes by itself: rows of probabilities, with an axis of topics."""
    for site in reversed(list(sites)):
        shape = site["value"].shape
        is_simplex = site["type"] != "deterministic" and _base(support(site)) is dist.constraints.simplex
        if len(shape) == 2 and topics in shape and (is_simplex or site["name"] in ROLES):
            yield _table(site, is_mixture=shape[1] == topics and site["name"] not in ROLES[1:])


def _base(constraint: Any) -> Any:
    return getattr(constraint, "base_constraint", constraint)


def _is_used(site: Site, tables: dict[str, Table]) -> bool:
    """A fixed Dirichlet that no token reads, beside tables that depend on nothing, integrates to one."""
    fn = distribution(site)
    is_fixed = isinstance(fn, dist.Dirichlet) and not is_abstract(fn.concentration)
    return not is_fixed or any(table.concentration is None for table in tables.values())


def _describe(fn: dist.Distribution) -> str:
    return "a `factor`" if isinstance(fn, dist.Unit) else f"a {type(fn).__name__}"


def _weights(site: Site) -> NDArray[np.float64] | None:
    if (counted := weight(site)) is None:
        return None
    if is_abstract(counted):
        raise UnsupportedModelError(site["name"], "is scaled or masked by another latent site")
    return np.broadcast_to(np.asarray(counted, np.float64), site["fn"].batch_shape).reshape(-1)


def _table(site: Site, is_mixture: bool) -> Table:
    fn = distribution(site) if site["type"] == "sample" and weight(site) is None else None
    concentration = None
    if isinstance(fn, dist.Dirichlet) and not is_abstract(fn.concentration):
        concentration = np.atleast_2d(np.asarray(fn.concentration, np.float64))
        if not np.all(np.isfinite(concentration) & (concentration > 0)):
            raise ValueError(f"The concentration of {site['name']!r} must be positive and finite.")
        for axis in (0, 1):
            if np.all(concentration == concentration.take([0], axis)):
                concentration = concentration.take([0], axis)
        concentration = concentration if is_mixture else concentration.T
    infer = site.get("infer", {})
    axes = [frame.name for frame in site["cond_indep_stack"]] if is_mixture else infer.get("event_dims")
    called = axes[-1] if axes else f"{site['name']}_item"
    items = site["value"].shape[not is_mixture]
    return Table(site["name"], is_mixture, items, called, concentration, infer, site["type"] == "param")


def _lookup(site: Site, table: Table, item: Any) -> Lookup:
    """Check the items here, once: the compiled sweep trusts them."""
    name, shape = site["name"], site["fn"].batch_shape
    if is_abstract(item):
        raise UnsupportedModelError(name, "reads an item that depends on another latent site")
    item = np.asarray(item)
    if item.dtype.kind not in "iu" or item.min() < 0 or item.max() >= table.items:
        raise ValueError(
            f"Site {name!r} must index {table.site!r} with integers from 0 to {table.items - 1}."
        )
    if np.broadcast_shapes(item.shape, shape) != shape:
        raise UnsupportedModelError(name, "observes several items for one topic")
    return Lookup(name, table.site, np.broadcast_to(item.astype(np.int32, copy=False), shape).reshape(-1))


def _with_emission(group: Group, emission: Lookup, weights: NDArray | None) -> Group:
    if not np.array_equal(weights, group.weights):  # type: ignore[arg-type]
        raise UnsupportedModelError(emission.site, "is scaled or masked apart from its topic")
    if group.items(emission.table) is not None:
        raise UnsupportedModelError(emission.site, f"is a second draw of one token from {emission.table!r}")
    return replace(group, emissions=(*group.emissions, emission))
