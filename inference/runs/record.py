"""What is kept of one chain: its draws, running sums of its tables and a few snapshots."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.inference.engine import Chain
from citezoo.inference.runs.alignment import follow_labels, relabel, relabel_counts, row_blocks
from citezoo.inference.runs.probes import summarise
from citezoo.inference.runs.schema import Schema
from citezoo.inference.structure import DOC_TOPICS, Arrays

DOC_PRIOR, LOG_LIKELIHOOD = "doc_prior", "log_likelihood"
TABLE_DIMS = ("item", "topic")
SNAPSHOTS = 3
# Successive sweeps barely differ, so whole tables are read only this often, unless they are tiny.
SWEEPS_PER_SUM, TINY_CORPUS = 10, 5_000
# Tables with more cells for each token cost more to read than to sweep, so they are read more rarely.
CELLS_PER_TOKEN = 12

Snapshot = dict[str, csr_array]


@dataclass
class Record:
    """Everything here but `state` is under the labels that the chain had at its first draw."""

    labels: NDArray[np.intp]
    """The chain's current label for each recorded topic."""
    sweeps: int = 0
    state: Arrays | None = None
    warmup_lp: list[float] = field(default_factory=list)
    stats: dict[str, list] = field(default_factory=dict)
    draws: dict[str, list] = field(default_factory=dict)
    sums: Arrays = field(default_factory=dict)
    summed: int = 0
    snapshots: dict[int, Snapshot] = field(default_factory=dict)
    """In the narrowest integers that hold them, so widen them before any sum."""

    def copy(self) -> "Record":
        """A deep copy, in which the topics of a sharded chain stay on the disk."""
        on_disk = {id(x): x for x in (self.state or {}).values() if isinstance(x, np.memmap)}
        return deepcopy(self, memo=on_disk)

    def __len__(self) -> int:
        return len(self.stats.get("lp", ()))


@dataclass(frozen=True)
class Recorder:
    schema: Schema
    thin: int
    keep: tuple[str, ...] = ()
    """Tables to keep whole in every draw."""
    pointwise: Callable[[Chain], NDArray] | None = None

    def add_draw(self, record: Record, chain: Chain) -> None:
        if len(record) % self._stride(record) == 0:
            self._add_tables(record, chain)
        draw = summarise(chain, self.schema.probes) | {name: chain.table(name) for name in self.keep}
        for name in (name for name in draw if name not in self.schema.means):
            value, dims = draw[name], self.schema.dims.get(name, TABLE_DIMS)
            record.draws.setdefault(name, []).append(relabel(value, dims, record.labels))
        if self.pointwise:
            record.draws.setdefault(LOG_LIKELIHOOD, []).append(self.pointwise(chain).astype(np.float32))
        for name, stat in chain.stats().items():
            record.stats.setdefault(name, []).append(stat)

    def _stride(self, record: Record) -> int:
        """The number of draws between two readings of the whole tables."""
        if self.schema.tokens < TINY_CORPUS:
            return 1
        cells = sum(table.size for table in record.sums.values())
        sweeps = SWEEPS_PER_SUM * min(1 + cells // (CELLS_PER_TOKEN * self.schema.tokens), 5)
        return -(-sweeps // self.thin)

    def _add_tables(self, record: Record, chain: Chain) -> None:
        tables = {name: chain.unscaled(name) for name in self.schema.axes}
        if record.summed:
            reference, (cells, _) = record.sums[self.schema.signature], tables[self.schema.signature]
            record.labels = follow_labels(reference, cells, record.labels, self.schema.classes)
        if DOC_TOPICS in tables and (prior := chain.concentration(DOC_TOPICS)) is not None:
            tables[DOC_PRIOR] = np.broadcast_to(prior.mean(axis=0), (1, self.schema.topics)), 1.0
        for name, (cells, totals) in tables.items():
            running = _sum_of(record, name, cells.shape)
            for rows in row_blocks(cells):
                running[rows] += relabel(cells[rows] / totals, TABLE_DIMS, record.labels)
        if self.schema.means:
            offered = chain.parameters() | chain.means()
            for name, dims in self.schema.means.items():
                _sum_of(record, name, offered[name].shape)[...] += relabel(offered[name], dims, record.labels)

        # The gap between snapshots doubles as the chain grows, so they stay few and spread out.
        gap = 1 << (record.summed // SNAPSHOTS).bit_length()
        if record.summed % gap == 0:
            record.snapshots = {
                number: kept for number, kept in record.snapshots.items() if number % gap == 0
            }
            record.snapshots[record.summed] = {
                name: relabel_counts(counts, record.labels, np.min_scalar_type(counts.data.max(initial=0)))
                for name, counts in chain.snapshot().items()
            }
        record.summed += 1


def _sum_of(record: Record, name: str, shape: tuple[int, ...]) -> NDArray:
    if name not in record.sums:
        record.sums[name] = np.zeros(shape, np.float32)
    return record.sums[name]
