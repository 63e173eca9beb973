"""The model's own density over the sites that no other update samples, with counts in place of tokens."""

from collections.abc import Collection
from math import prod
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.special import gammaln
from numpyro import handlers

from citezoo.inference.structure import Structure
from citezoo.inference.tracing.sites import Site, constrain, distribution
from citezoo.inference.tracing.survey import Node, reported_dims


class CountsDensity:
    """A function of one flat, unconstrained position.

    A Dirichlet table on which nothing else depends is integrated out. Any other table is held. If it is
    a site itself, its coordinates are log weights y, with a softmax for its rows and an auxiliary
    Σ e^y ~ Gamma(Σ (n + 1)). The counts n then add Σ ((n + 1) y − e^y), whose curvature is about n + 1.
    """

    def __init__(self, structure: Structure, nodes: dict[str, Node], sites: Collection[str]) -> None:
        self.model, self.nodes = structure.model, nodes
        self.tables = {name: table for name, table in structure.tables.items() if table.site in sites}
        parents = {parent for site in sites for parent in nodes[site].reads}
        self.held = {
            name: not nodes[table.site].is_dirichlet or table.site in parents
            for name, table in self.tables.items()
        }
        collapsed = {table.site for name, table in self.tables.items() if not self.held[name]}
        sampled = [
            n for n, node in nodes.items() if n in sites and node.kind == "continuous" and n not in collapsed
        ]
        self.softmaxed = {table.site: name for name, table in self.tables.items() if table.site in sampled}
        self.shapes = {
            n: nodes[n].blank.shape if n in self.softmaxed else nodes[n].unconstrained for n in sampled
        }
        self.size = sum(map(prod, self.shapes.values()))
        self.dims = {
            name: dims
            for name, dims in reported_dims(nodes, structure).items()
            if name in sites or (nodes[name].kind == "deterministic" and nodes[name].reads <= set(sampled))
        }

    def split(self, flat: Any) -> dict[str, Any]:
        """Each site's part of a flat array. Those of a NumPy array are views."""
        ends = np.cumsum([prod(shape) for shape in self.shapes.values()])
        return {
            name: flat[end - prod(shape) : end].reshape(shape)
            for (name, shape), end in zip(self.shapes.items(), ends, strict=True)
        }

    def log_density(self, position: jax.Array, counts: dict[str, jax.Array]) -> jax.Array:
        """`counts` are each table's, as rows × columns."""
        trace, total = self._run(position)
        total += self._log_prior(trace)
        for name, table in self.tables.items():
            site, cells = trace[table.site], counts[name]
            if table.site in self.softmaxed:
                logs = self.split(position)[table.site]
                total += jnp.sum((cells + 1) * logs - jnp.exp(logs))
            elif self.held[name]:
                total += jnp.sum(cells * jnp.log(jnp.where(cells > 0, site["value"], 1)))
            else:
                prior = distribution(site).concentration
                strength = prior.sum(axis=-1)
                total += jnp.sum(gammaln(prior + cells) - gammaln(prior))
                total += jnp.sum(gammaln(strength) - gammaln(strength + cells.sum(axis=-1)))
        return total

    def describe(self, position: jax.Array) -> dict[str, Any]:
        """What an `Update` gives as its `values`, `report` and `log_prior`."""
        trace, _ = self._run(position)
        values = {}
        for name, table in self.tables.items():
            site = trace[table.site]
            rows = site["value"] if self.held[name] else jnp.atleast_2d(distribution(site).concentration)
            values[name] = rows if table.is_mixture else rows.T
        report = {name: trace[name]["value"] for name in self.dims}
        return {"values": values, "report": report, "log_prior": self._log_prior(trace)}

    def _log_prior(self, trace: dict[str, Site]) -> Any:
        return sum(trace[name]["fn"].log_prob(trace[name]["value"]).sum() for name in self.shapes)

    def _run(self, position: jax.Array) -> tuple[dict[str, Site], Any]:
        """The model's trace, and the constraints' log Jacobian. Other sites get blanks, which none reads."""
        parts, jacobians = self.split(position), []

        def value(site: Site) -> Any:
            if site["type"] != "sample" or site["is_observed"]:
                return None
            if (name := site["name"]) not in parts:
                return self.nodes[name].blank
            if name in self.softmaxed:
                return jax.nn.softmax(parts[name])
            constrained, jacobian = constrain(site, parts[name])
            jacobians.append(jacobian)
            return constrained

        trace = handlers.trace(handlers.substitute(self.model, substitute_fn=value)).get_trace()
        return trace, sum(jacobians)
