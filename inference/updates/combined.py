"""All of a model's updates as one. Every engine that counts tokens runs its priors through this."""

from collections.abc import Callable, Sequence

import numpy as np

from citezoo.inference.engine import Dims
from citezoo.inference.structure import Arrays, Structure
from citezoo.inference.updates.update import Counts, Update


class Updates:
    """Each method is that of `Update`, over all of them. `latents` is a chain's own dictionary."""

    def __init__(self, structure: Structure, updates: Sequence[Update]) -> None:
        self._updates, self._fixed = updates, structure.concentrations
        self.dims: Dims = {name: dims for update in updates for name, dims in update.dims.items()}
        self.held = frozenset(name for update in updates for name, is_held in update.held.items() if is_held)

    def start(self, rng: np.random.Generator) -> Arrays:
        return {name: x for update in self._updates for name, x in update.start(rng).items()}

    def step(
        self,
        sweep: int,
        rng: np.random.Generator,
        latents: Arrays,
        counts: Counts,
        set_values: Callable[[Arrays], None],
    ) -> None:
        """Run those that are due before `sweep`, in place. Each hands its new values to `set_values`."""
        for update in self._updates:
            if sweep in update.sweeps:
                latents |= as_32_bits(update.step(rng, latents, counts))
                set_values(update.values(latents))

    def values(self, latents: Arrays) -> Arrays:
        """For every table, those with a fixed concentration included."""
        sampled = {name: x for update in self._updates for name, x in update.values(latents).items()}
        return self._fixed | sampled

    def log_prior(self, latents: Arrays) -> float:
        return sum(update.log_prior(latents) for update in self._updates)

    def report(self, latents: Arrays) -> Arrays:
        return {name: x for update in self._updates for name, x in update.report(latents).items()}


def as_32_bits(arrays: Arrays) -> Arrays:
    """Round as JAX will, so that a chain is the same whether or not its state passes through JAX."""
    kinds = {"f": np.float32, "i": np.int32}
    return {name: np.array(x, kinds.get(np.asarray(x).dtype.kind)) for name, x in arrays.items()}
