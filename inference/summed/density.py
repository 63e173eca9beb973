"""A model's log joint over its continuous latent sites, with the discrete ones summed out.

A group of tokens whose topics nothing else reads is summed here, once for each distinct token. The
rest of the model is left to NumPyro, and to its enumeration if discrete sites remain.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import jax
import jax.numpy as jnp
from numpyro import handlers
from numpyro.infer.util import log_density

from citezoo.inference.structure import Structure, UnsupportedModelError
from citezoo.inference.summed.expectation import Distinct
from citezoo.inference.summed.point import Point
from citezoo.inference.tracing.sites import Site, constrain, distribution
from citezoo.inference.tracing.survey import Node, reported_dims, survey

Position = dict[str, jax.Array]
"""An unconstrained value for each continuous latent site."""


class Density:
    def __init__(self, structure: Structure) -> None:
        if not structure.tables:
            raise ValueError(
                f"The model has no table of {structure.topics} topics to fit. A table is a latent site of "
                "rows that sum to one, such as documents × topics or topics × words."
            )
        self.structure, self.nodes = structure, survey(structure.model)
        tables = {table.site for table in structure.tables.values()}
        terms = {n: node for n, node in self.nodes.items() if node.kind != "deterministic" or n in tables}
        tokens = {lookup.site for group in structure.groups for lookup in group.lookups}
        read = {name for site, node in terms.items() if site not in tokens for name in node.reads}
        summed = [group for group in structure.groups if group.mixture.site not in read]

        self.groups = [Distinct.of(group, structure) for group in summed]
        self._summed = {lookup.site for group in summed for lookup in group.lookups}
        rest = {name: node for name, node in terms.items() if name not in self._summed}
        self.enumerated = {name for name, node in rest.items() if node.kind == "discrete"}
        self.read_by_rest = {name for node in rest.values() for name in node.reads}
        self._check_enumerable(rest)
        self.dirichlets = {n for n, x in rest.items() if x.is_dirichlet and not x.reads & self.enumerated}
        self.shapes = {n: x.unconstrained for n, x in rest.items() if x.kind in ("continuous", "param")}
        self.dims = reported_dims(self.nodes, structure)

    def log_joint(self, position: Position) -> jax.Array:
        """It includes the Jacobians, so for a Dirichlet table it is the density in the softmax basis."""
        total, trace = self.rest(position, {})
        tables = self.point(trace).tables
        for group in self.groups:
            rows = [tables[name][items] for name, items in zip(group.tables, group.items, strict=True)]
            total += group.counts @ jnp.log(reduce(jnp.multiply, rows).sum(axis=1))
        return total

    def rest(self, position: Position, given: Position) -> tuple[jax.Array, dict[str, Site]]:
        """The log density without `groups` and the sites whose values are `given`, and the trace."""
        hidden, jacobians = [*self._summed, *given], []

        def value(site: Site) -> Any:
            if site["type"] not in ("sample", "param") or site.get("is_observed"):
                return None
            if (name := site["name"]) not in position:
                return self.nodes[name].blank if name in self._summed else given.get(name)
            constrained, jacobian = constrain(site, position[name])
            if site["type"] == "sample":
                jacobians.append(jacobian)
            return constrained

        traced = handlers.trace(handlers.substitute(self.structure.model, substitute_fn=value))
        model = handlers.block(
            traced, hide_fn=lambda site: site["type"] == "sample" and site["name"] in hidden
        )
        total, _ = (_enumerated_log_density if self.enumerated else log_density)(model, (), {}, {})
        return total + sum(jacobians), traced.trace

    def point(self, trace: dict[str, Site]) -> Point:
        tables: dict[str, Any] = {}
        concentrations: dict[str, Any] = {}
        for name, table in self.structure.tables.items():
            site, turn = trace[table.site], jnp.asarray if table.is_mixture else jnp.transpose
            tables[name] = turn(site["value"])
            if table.site in self.dirichlets:
                concentrations[name] = turn(jnp.atleast_2d(distribution(site).concentration))
        return Point(tables, concentrations, {name: trace[name]["value"] for name in self.dims})

    def _check_enumerable(self, rest: dict[str, Node]) -> None:
        for site, node in rest.items():
            for name in node.reads & self.enumerated:
                if not rest[name].plates <= node.plates:
                    reason = (
                        f"reads all of {name!r} at once, so those choices cannot be summed out one by one"
                    )
                    raise UnsupportedModelError(site, reason, "NUTS or SVI", instead=())


def _enumerated_log_density(model: Callable, *arguments: Any) -> Any:
    from numpyro.contrib import funsor  # slow to import, and few models need it

    deepest = 8  # more nested plates than any model has
    return funsor.log_density(funsor.enum(funsor.config_enumerate(model), -deepest - 1), *arguments)
