"""Any NumPyro distribution on the simplex, kept as plain data so that a fit is saved without pickle."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import jax
import numpy as np
import numpyro.distributions as dist
from numpyro.distributions import constraints, transforms

from citezoo.models.priors.base import Layout, Prior

PYTREES = (dist.Distribution, transforms.Transform, constraints.Constraint)


@dataclass(frozen=True, repr=False)
class Custom(Prior):
    """What a NumPyro distribution becomes when it is given as a prior."""

    parts: dict[str, Any]
    given: dist.Distribution | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.parts, dict) or "class" not in self.parts:
            raise ValueError("A custom prior is made in Python: give the NumPyro distribution itself.")

    @classmethod
    def of(cls, distribution: dist.Distribution) -> Self:
        if not isinstance(distribution.support, type(constraints.simplex)):
            raise ValueError(
                f"A {type(distribution).__name__} has support {distribution.support}, and a table's "
                "rows lie on the simplex. For a hyperprior on the concentration, use SampledDirichlet."
            )
        return cls(_describe(distribution), distribution)

    def distribution(self, table: Layout) -> dist.Distribution:
        rows = self.given or _rebuild(self.parts)
        if rows.event_shape != table.shape[1:] or rows.batch_shape not in ((), (1,), table.shape[:1]):
            raise ValueError(
                f"The distribution must have shape {table.shape[1:]} or {table.shape}, with a value for each "
                f"{table.columns}, but it has shape {rows.shape()}."
            )
        return rows

    def __repr__(self) -> str:
        return f"Custom({self.parts['class'].rpartition('.')[2]})"


def _describe(part: Any) -> Any:
    if isinstance(part, PYTREES):
        return {"class": _name(type(part)), "pytree": _describe(part.tree_flatten())}
    if isinstance(part, np.ndarray | np.generic | jax.Array):
        return {"array": np.asarray(part).tolist()}
    if isinstance(part, dict):
        return {"dict": _describe(list(part.items()))}
    if isinstance(part, tuple):
        return {"tuple": _describe(list(part))}
    if isinstance(part, list):
        return [_describe(each) for each in part]
    return part if isinstance(part, int | float | str | None) else {"code": type(part).__name__}


def _rebuild(plain: Any) -> Any:
    match plain:
        case {"class": name, "pytree": pytree}:
            parameters, static = _rebuild(pytree)
            return _find(name).tree_unflatten(static, parameters)
        case {"array": values}:
            return np.array(values)
        case {"dict": items}:
            return dict(_rebuild(items))
        case {"tuple": parts}:
            return tuple(_rebuild(parts))
        case {"code": kind}:
            raise ValueError(f"The distribution held a {kind}, and code is never saved. Fit it afresh.")
        case list():
            return [_rebuild(each) for each in plain]
    return plain


def _find(name: str) -> Any:
    """Look among the classes already defined, so that opening a file never imports anything."""
    found = {_name(kind): kind for root in PYTREES for kind in _descendants(root)}
    if name not in found:
        raise ValueError(f"The distribution needs your class {name}. Import it first.")
    return found[name]


def _descendants(kind: Any) -> Iterator[type]:
    for subclass in kind.__subclasses__():
        yield subclass
        yield from _descendants(subclass)


def _name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"
