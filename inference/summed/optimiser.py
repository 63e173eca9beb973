"""What the optimisers share: their chains are restarts that climb an objective until it is level."""

from abc import abstractmethod
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Tokens
from citezoo.corpus.checks import real_number
from citezoo.inference.engine import Engine
from citezoo.inference.seeding import steer_counts
from citezoo.inference.structure import Arrays, Structure
from citezoo.inference.summed.expectation import Distinct
from citezoo.inference.summed.point import PointChain


class Optimiser(Engine):
    """The part of `Engine` that does not depend on the objective."""

    def __init__(self, structure: Structure, tolerance: float) -> None:
        self.structure, self.tolerance = structure, real_number("tolerance", tolerance, 0, np.inf)
        self.groups = [Distinct.of(group, structure) for group in structure.groups]

    def first_counts(self, key: NDArray[np.uint32]) -> Arrays:
        """Each item's tokens, shared among the topics at random."""
        rng, structure = np.random.default_rng(key), self.structure
        counts = {
            name: rng.dirichlet(np.ones(structure.topics), table.items) * structure.usage(name)[:, None]
            for name, table in structure.tables.items()
        }
        return steer_counts(structure, counts, rng)

    def pointwise(self, sample: Tokens) -> NoReturn:
        raise ValueError(
            "`log_likelihood` is for `loo`, which needs posterior draws, and this engine makes one estimate. "
            "Compare such fits on held-out documents."
        )


class Climber(PointChain):
    """One restart. It has converged when the mean objective of the last `window` iterations lies within
    the tolerance, a token and an iteration, of the window before. From then on a step does nothing."""

    def __init__(self, engine: Optimiser, state: Arrays, window: int) -> None:
        self.structure, self.groups, self.window = engine.structure, engine.groups, window
        self.least_gain = engine.tolerance * max(engine.structure.tokens, 1) * window
        self.iterations = int(state.get("iterations", 0))
        self.recent: list[float] = list(state.get("recent", ()))

    @abstractmethod
    def improve(self) -> float:
        """Make one iteration, and return the objective."""

    @property
    def converged(self) -> bool:
        if len(self.recent) < 2 * self.window:
            return False
        earlier, later = np.reshape(self.recent, (2, self.window)).mean(axis=1)
        return bool(abs(later - earlier) < self.least_gain)

    def step(self, sweep: int) -> None:
        if self.converged:
            return
        if not np.isfinite(objective := self.improve()):
            raise ValueError(
                f"The objective is {objective} at iteration {self.iterations + 1}. "
                "Does the model rule out its own data, or is the learning rate too high?"
            )
        self.recent = [*self.recent, objective][-2 * self.window :]
        self.iterations += 1

    def state(self) -> Arrays:
        return {"iterations": np.array(self.iterations), "recent": np.array(self.recent)}

    def stats(self) -> dict[str, float]:
        return {"lp": self.recent[-1], "converged": self.converged, "iterations": self.iterations}


def has_stopped(traces: NDArray) -> bool:
    """Whether every restart has converged, going by the objective as restarts × records."""
    return bool(np.all(traces[:, -1] == traces[:, -2]))
