"""Which class runs a model that has parts."""

from pkgutil import resolve_name
from typing import Any

from numpyro.distributions import Dirichlet

from citezoo.inference.parts.terms import Term
from citezoo.inference.structure import Structure, UnsupportedModelError
from citezoo.models.pairs import ExponentialLinks, LogisticLinks, PoissonLinks
from citezoo.models.sources import FromSource
from citezoo.models.trees import BlockLinks, OnPath

# For each combination of parts, the engines that know it. Each is imported when it is first used.
PART_ENGINES: dict[frozenset[type], dict[str, str]] = {
    frozenset({FromSource}): {"gibbs": "citezoo.inference.parts.sources:SourceGibbs"},
    frozenset({ExponentialLinks}): {"gibbs": "citezoo.inference.parts.relational:RelationalGibbs"},
    frozenset({LogisticLinks}): {"gibbs": "citezoo.inference.parts.logistic:LogisticGibbs"},
    frozenset({OnPath}): {"gibbs": "citezoo.inference.parts.paths:PathGibbs"},
    frozenset({OnPath, BlockLinks}): {"gibbs": "citezoo.inference.parts.paths:PathGibbs"},
    frozenset({PoissonLinks}): {"em": "citezoo.inference.parts.poisson:PoissonEM"},
}
SUMMING = ("nuts", "svi")
# These read all of a document's choices at once, so the choices cannot be summed out one by one.
ONLY_GIBBS = (ExponentialLinks, OnPath, BlockLinks)


def part_engine(name: str, structure: Structure) -> Any:
    """The class that stands in for the engine `name`, if any. Only sources may occur at several sites."""
    kinds = [part.kind for part in structure.parts]
    is_repeated = any(kinds.count(kind) > 1 for kind in set(kinds) - {FromSource})
    engines = {} if is_repeated else PART_ENGINES.get(frozenset(kinds), {})
    if name in engines:
        return resolve_name(engines[name])
    for part in structure.parts:
        can_sum = not issubclass(part.kind, ONLY_GIBBS)
        if not can_sum or name not in SUMMING:
            instead = (*engines, *(SUMMING if can_sum else ()))
            raise UnsupportedModelError(part.site, structure.extras[part.site], f"The {name} engine", instead)
    return None


def default_engine(structure: Structure) -> str:
    """Gibbs, unless the links read a table whose prior only NUTS can join with them."""
    for part in structure.parts:
        if part.kind is PoissonLinks:
            return "em" if structure.is_conjugate else "nuts"
        if part.kind is LogisticLinks and not all(_is_fixed_dirichlet(table) for table in part["tables"]):
            return "nuts"
    return "gibbs"


def _is_fixed_dirichlet(table: Any) -> bool:
    return (
        isinstance(table, Term) and table.kind is Dirichlet and not isinstance(table["concentration"], Term)
    )
