"""The update for `StickBreaking`. The table stays collapsed, and each break is a Beta draw."""

import numpy as np

from citezoo.inference.dirichlet import log_dirichlet, log_gamma
from citezoo.inference.structure import Arrays, Structure
from citezoo.inference.updates.family import FamilyUpdate, gamma_log_density
from citezoo.inference.updates.seating import in_range, seat
from citezoo.inference.updates.update import Counts


class StickUpdate(FamilyUpdate):
    latents = ("breaks", "concentration")

    def __init__(self, structure: Structure, name: str) -> None:
        super().__init__(structure, name)
        self.weights, self.concentration = self.site("log_weights"), self.site("log_concentration")
        self.dims = {self.site("weights"): (self.table.topic_axis,), self.site("concentration"): ()}

    def start(self, rng: np.random.Generator) -> Arrays:
        topics = self.table.topics
        return {
            self.weights: np.full(topics, -np.log(topics)),
            self.concentration: np.log(topics * self.table.default) + rng.uniform(-0.5, 0.5),
        }

    def step(self, rng: np.random.Generator, parameters: Arrays, counts: Counts) -> Arrays:
        _, opened, exposure = seat(rng, counts(self.name), self.values(parameters)[self.name], self.table)
        later = opened.sum() - np.cumsum(opened)
        taken, left = log_dirichlet(rng, np.array([1.0 + opened, self.prior.spread + later])[:, :-1], axis=0)
        total = log_gamma(rng, self.prior.shape + opened.sum()) - np.log(self.prior.rate + exposure.sum())
        return {self.weights: np.append(taken, 0) + np.append(0, np.cumsum(left)), self.concentration: total}

    def values(self, parameters: Arrays) -> Arrays:
        logs = parameters[self.weights][None] + parameters[self.concentration]
        return {self.name: in_range(np.exp(logs, dtype=float), self.name)}

    def log_prior(self, parameters: Arrays) -> float:
        prior = self.prior
        # The last weight is the product of all that the breaks left.
        last = float(parameters[self.weights][-1])
        breaks = (self.table.topics - 1) * np.log(prior.spread) + (prior.spread - 1) * last
        return breaks + gamma_log_density(parameters[self.concentration], prior.shape, prior.rate)

    def report(self, parameters: Arrays) -> Arrays:
        return {
            self.site("weights"): np.exp(parameters[self.weights]),
            self.site("concentration"): np.exp(parameters[self.concentration]),
        }
