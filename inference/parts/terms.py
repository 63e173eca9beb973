"""A site of a trace, with the sites that it reads in place of their values."""

from dataclasses import dataclass, field
from types import NoneType
from typing import Any

import jax
import numpy as np
from numpy.typing import NDArray

from citezoo.inference.structure import UnsupportedModelError
from citezoo.inference.tracing.sites import Site, distribution, is_abstract, weight


@dataclass(frozen=True, eq=False)
class Term:
    site: str
    shape: tuple[int, ...] = ()
    kind: type = NoneType
    """The class of its distribution, if it has one."""
    fields: dict[str, Any] = field(default_factory=dict)
    """The distribution's attributes. One that comes from a latent site is that site's `Term`."""
    observed: Any = None
    weight: Any = None
    """How often it counts, if not once."""
    axes: tuple[str, ...] = ()
    """The names of its plates, then those of its event's axes."""

    @classmethod
    def of(cls, site: Site, latent: dict[int, Site]) -> "Term":
        """`latent` finds a site by the identity of its value."""
        name, shape = site["name"], np.shape(site["value"])
        plates = [frame.name for frame in reversed(site.get("cond_indep_stack", ()))]
        axes = (*plates, *site.get("infer", {}).get("event_dims", ()))
        if site["type"] != "sample":
            return cls(name, shape, axes=axes)

        def resolve(value: Any) -> Any:
            if not is_abstract(value):
                return value
            return cls.of(latent[id(value)], latent) if id(value) in latent else cls(name, value.shape)

        fn = distribution(site)
        fields = jax.tree.map(resolve, {key: x for key, x in vars(fn).items() if not key.startswith("_")})
        observed = site["value"] if site["is_observed"] else None
        return cls(name, shape, type(fn), fields, observed, resolve(weight(site)), axes)

    def __getitem__(self, name: str) -> Any:
        return self.fields[name]

    def latent(self, name: str) -> "Term":
        """The site behind one attribute."""
        return self.require_latent(self[name], name)

    def require_latent(self, value: Any, role: str) -> "Term":
        if not isinstance(value, Term) or value.site == self.site:
            raise UnsupportedModelError(self.site, f"does not take its {role} straight from a latent site")
        return value

    def times(self) -> float:
        """How often the site counts, which must be one number."""
        if self.weight is not None and (isinstance(self.weight, Term) or np.ndim(self.weight)):
            raise UnsupportedModelError(self.site, "is scaled or masked by more than a fixed number")
        return 1.0 if self.weight is None else float(self.weight)

    def prior(self, family: type, *parameters: str) -> list[NDArray[np.float64]]:
        """The parameters of a fixed prior of this family, each in the shape of the value."""
        is_fixed = self.kind is family and not any(isinstance(self[name], Term) for name in parameters)
        if not is_fixed or self.weight is not None:
            raise UnsupportedModelError(self.site, f"has a prior that is not a fixed {family.__name__}")
        return [np.broadcast_to(np.asarray(self[name], np.float64), self.shape) for name in parameters]
