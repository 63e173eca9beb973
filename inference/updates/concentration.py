"""The update for `SampledDirichlet`. The table stays collapsed, and the concentration is a Gamma draw."""

import numpy as np

from citezoo.inference.dirichlet import log_gamma
from citezoo.inference.structure import Arrays, Structure
from citezoo.inference.updates.family import FamilyUpdate, gamma_log_density
from citezoo.inference.updates.seating import in_range, seat
from citezoo.inference.updates.update import Counts
from citezoo.models.priors.dirichlet import base_measure


class ConcentrationUpdate(FamilyUpdate):
    latents = ("concentration",)

    def __init__(self, structure: Structure, name: str) -> None:
        super().__init__(structure, name)
        self.key = self.site("log_concentration")
        self.dims = {self.site("concentration"): self.prior.dims(self.table)}
        is_flat = self.prior.base == "uniform"
        self.base = np.ones((1, 1)) if is_flat else base_measure(self.prior.base, self.table)[:, None]

    def start(self, rng: np.random.Generator) -> Arrays:
        shape = (self.table.topics,) if self.prior.per_topic else ()
        return {self.key: np.log(self.table.default) + rng.uniform(-0.5, 0.5, shape)}

    def step(self, rng: np.random.Generator, parameters: Arrays, counts: Counts) -> Arrays:
        table = self.table
        _, opened, exposure = seat(rng, counts(self.name), self.values(parameters)[self.name], table)
        # The base measure averages one, so a topic's words weigh as much as their number.
        exposure = np.full(table.topics, exposure.sum()) if table.is_mixture else exposure * table.items
        if not self.prior.per_topic:
            opened, exposure = opened.sum(), exposure.sum()
        return {self.key: log_gamma(rng, self.prior.shape + opened) - np.log(self.prior.rate + exposure)}

    def values(self, parameters: Arrays) -> Arrays:
        return {self.name: in_range(self.base * np.exp(parameters[self.key], dtype=float), self.name)}

    def log_prior(self, parameters: Arrays) -> float:
        return gamma_log_density(parameters[self.key], self.prior.shape, self.prior.rate)

    def report(self, parameters: Arrays) -> Arrays:
        return {self.site("concentration"): np.exp(parameters[self.key])}
