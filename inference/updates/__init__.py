"""Gibbs updates for what a fixed Dirichlet prior does not cover.

A named family has a quick update of its own. Whatever else the model samples, be it a NumPyro
distribution, a new family or a hierarchy written by hand, gets one Hamiltonian update.
"""

from typing import Any

from citezoo.inference.structure import Structure, UnsupportedModelError
from citezoo.inference.tracing.survey import Node, survey
from citezoo.inference.updates.combined import Updates
from citezoo.inference.updates.concentration import ConcentrationUpdate
from citezoo.inference.updates.hamiltonian import HamiltonianUpdate
from citezoo.inference.updates.log_weights import LogWeightUpdate
from citezoo.inference.updates.regression import RegressionUpdate
from citezoo.inference.updates.sticks import StickUpdate
from citezoo.inference.updates.update import Update
from citezoo.models import priors

# By exact type, since a subclass may declare another density.
UPDATES: dict[type, Any] = {
    priors.SampledDirichlet: ConcentrationUpdate,
    priors.StickBreaking: StickUpdate,
    priors.DirichletRegression: RegressionUpdate,
    priors.LogisticNormal: LogWeightUpdate,
}


def choose_updates(structure: Structure) -> list[Update]:
    """The updates that, together with the sweep, sample every latent site of the model."""
    structure.require_plain()
    named, rest = family_updates(structure)
    if not rest:
        return named

    nodes = survey(structure.model)
    rest |= _ancestors(nodes, rest)
    # A family's update takes its sites to have no other children.
    entangled = [update for update in named if update.sites & rest]
    rest = rest.union(*(update.sites for update in entangled))
    for site in rest:
        if nodes[site].kind == "discrete":
            raise UnsupportedModelError(site, "is a choice on which a continuous site depends")
    return [
        *(update for update in named if update not in entangled),
        HamiltonianUpdate(structure, nodes, rest),
    ]


def family_updates(structure: Structure) -> tuple[list[Any], set[str]]:
    """The updates of the named families, and the latent sites that they leave over."""
    kinds = {name: UPDATES.get(type(table.infer.get("prior"))) for name, table in structure.tables.items()}
    named = [kind(structure, name) for name, kind in kinds.items() if kind]
    unknown = (table.site for table in structure.tables.values() if table.concentration is None)
    return named, {*unknown, *structure.parameters}.difference(*(update.sites for update in named))


def _ancestors(nodes: dict[str, Node], sites: set[str]) -> set[str]:
    parents = {parent for site in sites for parent in nodes[site].reads}
    return parents | _ancestors(nodes, parents) if parents else parents


__all__ = ["Update", "Updates", "choose_updates", "family_updates"]
