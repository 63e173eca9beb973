"""Drive an engine's chains through warm-up and draws, side by side.

All that happens to a chain is decided by the number of its sweep. So a run gives the same result
however it is cut into slices, interrupted, resumed or spread over threads.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from tqdm.auto import tqdm

from citezoo.corpus.progress import wants_bar
from citezoo.inference.engine import Chain, Engine
from citezoo.inference.pointwise import shared_sample
from citezoo.inference.runs.record import Recorder
from citezoo.inference.runs.run import Run
from citezoo.inference.runs.warmup import CHECK_EVERY, TRACE_EVERY, has_settled
from citezoo.inference.summed.optimiser import has_stopped


class Runner:
    """Advances `run` in place. Only worker threads touch a chain, so Ctrl-C never tears one."""

    # Chains take turns this often, so that an interrupted run has about the same draws in each.
    slice_seconds = 0.5

    def __init__(self, run: Run, engine: Engine, threads: int) -> None:
        self.run, self.engine, self.keys = run, engine, run.schedule.keys()
        self.workers = max(1, threads // engine.threads)
        schedule, corpus = run.schedule, engine.structure.corpus
        sample = (
            shared_sample(corpus, schedule.log_likelihood) if corpus and schedule.log_likelihood else None
        )
        pointwise = engine.pointwise(sample) if sample else None
        self.recorder = Recorder(run.schema, schedule.thin, schedule.keep, pointwise)
        self.chains: dict[int, Chain] = {}
        self.stop = threading.Event()

    def finish(self, progress: bool | None = False, after_slice: Callable[[], None] = lambda: None) -> None:
        """Run to the end of the schedule. After `KeyboardInterrupt` too, the run is whole and can go on."""
        run, step = self.run, 1
        pool = ThreadPoolExecutor(self.workers)
        bar = tqdm(
            initial=run.sweeps, total=run.planned_sweeps, unit=" sweeps", disable=not wants_bar(progress)
        )
        try:
            while not run.finished:
                before, started = run.sweeps, time.perf_counter()
                target = min(before + step, self._next_decision())
                for future in [pool.submit(self.advance, n, target) for n in range(len(run.records))]:
                    future.result()
                pace = (target - before) / (time.perf_counter() - started)
                step = int(np.clip(pace * self.slice_seconds, 1, 4 * step))
                self._show(bar)
                after_slice()
        finally:
            self.stop.set()
            pool.shutdown()
            bar.close()
            self.store_states()

    def store_states(self) -> None:
        """Bring each record's state up to date, so that the run can be saved."""
        for number, chain in self.chains.items():
            self.run.records[number].state = chain.state()

    def _next_decision(self) -> int:
        """End the warm-up if it is due, and return the sweep at which to look again."""
        run, cap = self.run, self.run.schedule.max_warmup
        is_level = all(record.sweeps == run.sweeps for record in run.records)
        if run.warmup is None and is_level:
            is_due = run.sweeps > 0 and run.sweeps % CHECK_EVERY == 0
            is_done = (
                partial(has_settled, tokens=run.schema.tokens) if run.schema.method == "mcmc" else has_stopped
            )
            if run.sweeps >= cap or (is_due and is_done(np.array([r.warmup_lp for r in run.records]))):
                run.warmup = run.sweeps
        if run.warmup is None:
            return min(cap, (run.sweeps // CHECK_EVERY + 1) * CHECK_EVERY)
        return run.planned_sweeps

    def advance(self, number: int, target: int) -> None:
        """Sweep one chain until it has made `target` sweeps."""
        record, warmup = self.run.records[number], self.run.warmup
        while record.sweeps < target and not self.stop.is_set():
            if number not in self.chains:
                self.chains[number], record.state = self.engine.start(self.keys[number], record.state), None
            chain = self.chains[number]
            is_warming = warmup is None or record.sweeps < warmup
            (chain.warm_step if is_warming else chain.step)(record.sweeps)
            record.sweeps += 1
            if is_warming:
                if record.sweeps % TRACE_EVERY == 0:
                    record.warmup_lp.append(chain.stats()["lp"])
            elif (record.sweeps - (warmup or 0)) % self.run.schedule.thin == 0:
                self.recorder.add_draw(record, chain)

    def _show(self, bar: tqdm) -> None:
        run = self.run
        bar.total = run.planned_sweeps
        bar.set_description("drawing" if len(run.records[0]) else "warming up", refresh=False)
        if trace := run.records[0].stats.get("lp") or run.records[0].warmup_lp:
            bar.set_postfix_str(f"log joint {trace[-1] / run.schema.tokens:.3f} a token", refresh=False)
        bar.update(run.sweeps - bar.n)
