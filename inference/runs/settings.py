"""What the user asked for. With the corpus, this decides a run's result."""

from dataclasses import dataclass
from typing import Any

import jax
import numpy as np
from numpy.typing import NDArray

from citezoo.corpus.checks import whole_number
from citezoo.inference.runs.warmup import MAX_WARMUP
from citezoo.models.priors import Priors


@dataclass(frozen=True)
class Settings:
    """The model and how it is fitted."""

    model: str
    """A name from the zoo, or the module and name of the user's function."""
    topics: int
    priors: Priors
    """Every table's prior, defaults included."""
    engine: str
    chain_threads: int
    """How many threads sweep one chain."""
    options: dict[str, Any]
    """The model's and the engine's own keywords."""
    structure: str
    """A hash of the traced model, which tells two functions of one name apart."""


@dataclass(frozen=True)
class Schedule:
    """How long the chains run, and what they keep."""

    chains: int = 4
    warmup: int | None = None
    """Sweeps. None runs until the log joint stops rising, up to `max_warmup`."""
    draws: int = 500
    thin: int = 1
    seed: int = 0
    max_warmup: int = MAX_WARMUP
    keep: tuple[str, ...] = ()
    """Tables to keep whole in every draw."""
    log_likelihood: int = 0
    """For how many words each draw keeps the pointwise log-likelihood."""

    def __post_init__(self) -> None:
        least = {"chains": 1, "draws": 1, "thin": 1, "seed": 0, "max_warmup": 0, "log_likelihood": 0}
        for name, lowest in (least | ({} if self.warmup is None else {"warmup": 0})).items():
            vars(self)[name] = whole_number(name, getattr(self, name), lowest)
        vars(self)["keep"] = (self.keep,) if isinstance(self.keep, str) else tuple(self.keep)

    def keys(self) -> NDArray[np.uint32]:
        """The keys that NumPyro's `MCMC` gives its chains when run with `jax.random.key(seed)`."""
        key = jax.random.PRNGKey(self.seed)
        return np.atleast_2d(jax.random.split(key, self.chains) if self.chains > 1 else key)
