"""A run: what was asked for, and what each chain has recorded so far."""

from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Self

import numpy as np

from citezoo.corpus import Corpus
from citezoo.corpus.checks import whole_number
from citezoo.inference.engine import Engine
from citezoo.inference.runs.record import Record
from citezoo.inference.runs.schema import Schema
from citezoo.inference.runs.settings import Schedule, Settings
from citezoo.inference.runs.warmup import TRACE_EVERY

LIBRARIES = ("citezoo", "numpyro", "jax", "numba", "numpy")

_version = cache(version)


@dataclass
class Run:
    corpus: Corpus
    settings: Settings
    schedule: Schedule
    schema: Schema
    records: list[Record]
    warmup: int | None
    """The sweeps of the warm-up, once that is known."""
    versions: dict[str, str]
    """Of the libraries that started the run."""

    @classmethod
    def start(cls, corpus: Corpus, settings: Settings, schedule: Schedule, engine: Engine) -> Self:
        records = [Record(np.arange(engine.structure.topics)) for _ in range(schedule.chains)]
        versions = {name: _version(name) for name in LIBRARIES}
        return cls(corpus, settings, schedule, Schema.of(engine), records, schedule.warmup, versions)

    @property
    def draws(self) -> int:
        """How many draws every chain has made."""
        return min(map(len, self.records))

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

    def extended(self, draws: int | None = None, warmup: int = 0) -> "Run":
        """A copy with `draws` more to do. With `warmup`, the draws so far become warm-up too.

        By default an unfinished run is only finished, and a finished one makes as many draws again.
        An optimiser's draws and warm-up are both iterations, of which it makes no more than it needs.
        """
        if self.schema.method != "mcmc":
            more = whole_number("draws", draws or 0, 0) + whole_number("warmup", warmup, 0)
            draws, warmup = (1, more or self.sweeps) if more or self.finished else (0, 0)
        if draws is None:
            draws = self.schedule.draws if self.finished or warmup else 0
        if not whole_number("warmup", warmup, 0):
            schedule = replace(self.schedule, draws=self.schedule.draws + whole_number("draws", draws, 0))
            return replace(self, schedule=schedule, records=[record.copy() for record in self.records])
        warmup += max(record.sweeps for record in self.records)
        labels = np.arange(self.schema.topics)
        records = [Record(labels, old.sweeps, old.state, self._lp_as_warmup(old)) for old in self.records]
        schedule = replace(self.schedule, warmup=warmup, draws=draws)
        return replace(self, schedule=schedule, records=records, warmup=warmup)

    def _lp_as_warmup(self, record: Record) -> list[float]:
        if not len(record):
            return list(record.warmup_lp)
        sweeps = TRACE_EVERY * np.arange(len(record.warmup_lp) + 1, record.sweeps // TRACE_EVERY + 1)
        drawn_at = (self.warmup or 0) + self.schedule.thin * np.arange(1, len(record) + 1)
        return record.warmup_lp + np.interp(sweeps, drawn_at, record.stats["lp"]).tolist()
