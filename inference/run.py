"""A run: what was asked for, and what each chain has recorded so far."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Self

import jax
import numpy as np
from numpy.typing import NDArray

from citezoo.inference.engine import Engine
from citezoo.inference.record import Record
from citezoo.inference.schema import Schema
from citezoo.inference.warmup import MAX_WARMUP, TRACE_EVERY


@dataclass(frozen=True)
class Schedule:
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

    def keys(self) -> NDArray[np.uint32]:
        """The keys that NumPyro's `MCMC` gives its chains when run with `jax.random.key(seed)`."""
        key = jax.random.PRNGKey(self.seed)
        return np.atleast_2d(jax.random.split(key, self.chains) if self.chains > 1 else key)


@dataclass
class Run:
    schema: Schema
    schedule: Schedule
    records: list[Record]
    warmup: int | None
    """The sweeps of the warm-up, once that is known."""

    @classmethod
    def start(cls, engine: Engine, schedule: Schedule) -> Self:
        records = [Record(np.arange(engine.structure.topics)) for _ in range(schedule.chains)]
        return cls(Schema.of(engine), schedule, records, schedule.warmup)

    @property
    def sweeps(self) -> int:
        """How many sweeps every chain has made."""
        return min(record.sweeps for record in self.records)

    @property
    def planned_sweeps(self) -> int:
        warmup = self.schedule.max_warmup if self.warmup is None else self.warmup
        return warmup + self.schedule.draws * self.schedule.thin

    @property
    def finished(self) -> bool:
        return self.sweeps >= self.planned_sweeps

    def extended(self, draws: int, warmup: int = 0) -> "Run":
        """A copy with more to do. With `warmup`, the draws so far become warm-up too."""
        if not warmup:
            return replace(deepcopy(self), schedule=replace(self.schedule, draws=self.schedule.draws + draws))
        warmup += max(record.sweeps for record in self.records)
        labels = np.arange(self.schema.topics)
        records = [Record(labels, old.sweeps, old.state, self._lp_as_warmup(old)) for old in self.records]
        return Run(self.schema, replace(self.schedule, warmup=warmup, draws=draws), records, warmup)

    def _lp_as_warmup(self, record: Record) -> list[float]:
        sweeps = TRACE_EVERY * np.arange(len(record.warmup_lp) + 1, record.sweeps // TRACE_EVERY + 1)
        drawn_at = (self.warmup or 0) + self.schedule.thin * np.arange(1, len(record) + 1)
        return record.warmup_lp + np.interp(sweeps, drawn_at, record.stats["lp"]).tolist()
