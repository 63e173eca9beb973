"""Gibbs updates for what a fixed Dirichlet prior does not cover."""

from citezoo.inference.structure import Structure, UnsupportedModelError
from citezoo.inference.updates.update import Update


def choose_updates(structure: Structure) -> list[Update]:
    """The updates that, together with the sweep, sample every latent site of the model."""
    for table in structure.tables.values():
        if table.concentration is None:
            raise UnsupportedModelError(table.site, "is a table whose prior is not a fixed Dirichlet")
    for name in structure.parameters:
        raise UnsupportedModelError(name, "is neither a table nor a topic")
    return []


__all__ = ["Update", "choose_updates"]
