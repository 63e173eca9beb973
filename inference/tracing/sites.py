"""What one site of a NumPyro trace says."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from numpyro.distributions.constraints import Constraint
from numpyro.primitives import Messenger

Site = dict[str, Any]


class abstract_latents(Messenger):
    """Gives each latent site and each `param` a value of its own that has a shape and no content."""

    def __init__(self, fn: Callable, unknown: jax.Array) -> None:
        self.unknown = unknown
        super().__init__(fn)

    def process_message(self, msg: Site) -> None:
        if msg["value"] is not None:
            return
        if msg["type"] == "sample":
            kind = int if msg["fn"].support.is_discrete else float
            shape = msg["kwargs"].get("sample_shape", ()) + msg["fn"].shape()
            msg["value"] = jnp.broadcast_to(self.unknown.astype(kind) + 0, shape)
        elif msg["type"] == "param":
            initial = msg["args"][0]
            shape = jnp.shape(initial(jax.random.key(0)) if callable(initial) else initial)
            msg["value"] = jnp.broadcast_to(self.unknown + 0, shape)
        elif msg["type"] == "plate":
            raise ValueError(
                f"Plate {msg['name']!r} subsamples. Give it all of its data: "
                'engine="svi" draws the minibatches itself.'
            )


def is_abstract(value: Any) -> bool:
    return isinstance(value, jax.core.Tracer)


def named_sites(trace: dict[str, Site]) -> list[Site]:
    """Those that have a value of their own, which a plate has not."""
    return [site for site in trace.values() if site["type"] in ("sample", "deterministic", "param")]


def latent_sites(trace: dict[str, Site]) -> dict[int, Site]:
    """Under `abstract_latents`, the first site with each unknown value, by that value's identity."""
    return {id(site["value"]): site for site in reversed(named_sites(trace)) if is_abstract(site["value"])}


def distribution(site: Site) -> dist.Distribution:
    """The site's distribution without the wrappers of plates and masks."""
    return _layers(site)[-1]


def weight(site: Site) -> Any:
    """How often the site counts under its scales and masks, or None if it counts once."""
    factors = [fn._mask for fn in _layers(site) if isinstance(fn, dist.MaskedDistribution)]
    product = 1.0 if site["scale"] is None else site["scale"]
    for factor in factors:
        product = product * factor
    return product if is_abstract(product) or np.any(np.asarray(product) != 1) else None


def support(site: Site) -> Constraint:
    """The values that a sample or a `param` can take."""
    if site["type"] == "param":
        return site["kwargs"].get("constraint", dist.constraints.real)
    return site["fn"].support


def constrain(site: Site, position: jax.Array) -> tuple[Any, jax.Array]:
    """The site's value at a position on the real line, and the log Jacobian there."""
    transform = dist.biject_to(support(site))
    value = transform(position)
    return value, transform.log_abs_det_jacobian(position, value).sum()


def _layers(site: Site) -> list[dist.Distribution]:
    layers = [site["fn"]]
    while isinstance(layers[-1], dist.ExpandedDistribution | dist.Independent | dist.MaskedDistribution):
        layers.append(layers[-1].base_dist)
    return layers
