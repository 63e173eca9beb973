"""The ways to write a prior down: a number, an array, a family, a distribution, or a table of a file."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import MISSING, fields
from numbers import Real
from pathlib import Path
from typing import Any

import numpyro.distributions as dist

from citezoo.corpus.files import StrPath
from citezoo.models.priors.base import FAMILIES, Prior
from citezoo.models.priors.custom import Custom
from citezoo.models.priors.dirichlet import Dirichlet

Priors = Mapping[str, Any]
"""A prior for each table, by the table's name."""


def as_prior(declared: Any) -> Prior:
    """The family that a declaration stands for."""
    if isinstance(declared, Prior):
        return declared
    if isinstance(declared, type) and issubclass(declared, Prior):
        declared = declared.family
    if isinstance(declared, str | Mapping):
        return _from_settings({"family": declared} if isinstance(declared, str) else dict(declared))
    if type(declared) is dist.Dirichlet:
        return Dirichlet(declared.concentration)
    return Custom.of(declared) if isinstance(declared, dist.Distribution) else Dirichlet(declared)


def checked_priors(priors: Priors | None) -> dict[str, float | Prior]:
    """The priors in a form that prints, compares and can be saved. A bare number stays one."""
    if not isinstance(priors, Mapping | None):
        raise ValueError(f"`priors` must name each table, as in {{'doc_topics': 0.1}}, not {priors!r}.")
    checked: dict[str, float | Prior] = {}
    for name, declared in (priors or {}).items():
        with blaming(name):
            prior = as_prior(declared)
        checked[name] = float(declared) if isinstance(declared, Real) else prior
    return checked


def read_priors(path: StrPath) -> dict[str, float | Prior]:
    """Read a TOML file in which each table has a number, a list, a family's name or a family's settings."""
    try:
        return checked_priors(tomllib.loads(Path(path).expanduser().read_text("utf-8-sig")))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def priors_to_plain(priors: Priors) -> dict[str, Any]:
    return {name: x.to_plain() if isinstance(x, Prior) else x for name, x in checked_priors(priors).items()}


def priors_from_plain(plain: dict[str, Any]) -> Priors:
    """A family of the user's own stays plain until its class is defined, so that the fit still opens."""
    known = {n: x for n, x in plain.items() if not isinstance(x, dict) or x["family"] in FAMILIES}
    return plain | checked_priors(known)


@contextmanager
def blaming(table: str) -> Iterator[None]:
    """Say whose prior an error is about."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"The prior of {table!r} is not valid. {error}") from error


def _from_settings(settings: dict[str, Any]) -> Prior:
    name = settings.pop("family", Dirichlet.family)
    if not isinstance(name, str) or name not in FAMILIES:
        choices = ", ".join(family for family in FAMILIES if family != Custom.family)
        raise ValueError(f"There is no family {name!r}. Give a number, or choose from {choices}.")
    accepted = {field.name: field for field in fields(FAMILIES[name]) if field.compare}
    for setting in settings.keys() - accepted.keys():
        raise ValueError(f"The family {name!r} has no setting {setting!r}. It has {', '.join(accepted)}.")
    for field in accepted.values():
        if field.name not in settings and field.default is field.default_factory is MISSING:
            raise ValueError(f"The family {name!r} needs the setting {field.name!r}.")
    return FAMILIES[name](**settings)
