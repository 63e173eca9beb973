"""What the updates for the named families of priors share."""

from math import lgamma
from typing import Any, ClassVar

import numpy as np

from citezoo.inference.engine import Dims
from citezoo.inference.structure import Structure
from citezoo.inference.updates.update import learning_sweeps
from citezoo.models.priors import Layout


class FamilyUpdate:
    """The start of an `Update` for one table whose prior came from `Tables`."""

    is_held: ClassVar[bool] = False
    latents: ClassVar[tuple[str, ...]]
    """The prior's own latent sites, without the table's name."""

    def __init__(self, structure: Structure, name: str) -> None:
        self.name, self.held, self.sweeps = name, {name: self.is_held}, learning_sweeps(structure)
        self.prior: Any = structure.tables[name].infer["prior"]
        self.table: Layout = structure.tables[name].infer["layout"]
        self.site = self.table.site
        self.sites = {self.table.name, *map(self.site, self.latents)}
        self.dims: Dims = {}


def gamma_log_density(logs: Any, shape: float, rate: float) -> float:
    """Of values given by their logarithms."""
    logs = np.asarray(logs, np.float64)
    return float(np.sum(shape * np.log(rate) - lgamma(shape) + (shape - 1) * logs - rate * np.exp(logs)))
