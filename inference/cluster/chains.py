"""Advance whole chains on a cluster's workers. A chain's record travels, and its engine stays."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import Any
from uuid import uuid4

from citezoo.corpus import Corpus
from citezoo.inference.engine import Engine
from citezoo.inference.runs.record import Record
from citezoo.inference.runs.run import Run
from citezoo.inference.runs.runner import Runner

ATTEMPTS, POLL_SECONDS = 3, 0.01

# In a worker: the engine of the latest run, which takes several sweeps' time to lay out.
_engines: dict[str, Engine] = {}
_laying_out = threading.Lock()


class ClusterRunner(Runner):
    """Gives the result that `Runner` gives. `lay_out` makes a run's engine, and is called in the workers."""

    # Each slice sends the chain out and back, and counts its tokens afresh.
    slice_seconds = 20.0

    def __init__(self, run: Run, engine: Engine, client: Any, lay_out: Callable[[Run], Engine]) -> None:
        super().__init__(run, engine, run.schedule.chains * engine.threads)
        self.client, self.lay_out, self.name = client, lay_out, uuid4().hex
        (self.corpus,) = client.scatter([run.corpus], broadcast=True, hash=False)

    def advance(self, number: int, target: int) -> None:
        # What was sent to a worker is lost if it dies, and only the client can send it again.
        for attempt in range(ATTEMPTS):
            try:
                return self._try(number, target)
            except CancelledError:
                if attempt == ATTEMPTS - 1:
                    raise
                (self.corpus,) = self.client.scatter([self.run.corpus], broadcast=True, hash=False)
        return None

    def _try(self, number: int, target: int) -> None:
        records = [old if n == number else Record(old.labels) for n, old in enumerate(self.run.records)]
        bare = replace(self.run, corpus=None, records=records)  # type: ignore[arg-type]
        (run,) = self.client.scatter([bare], hash=False)
        future = self.client.submit(
            _advance, self.name, self.lay_out, self.corpus, run, number, target, pure=False
        )
        while not future.done():
            if self.stop.wait(POLL_SECONDS):
                return
        self.run.records[number] = future.result()


def _advance(
    name: str, lay_out: Callable[[Run], Engine], corpus: Corpus, sent: Run, number: int, target: int
) -> Record:
    # A task must leave its arguments as they are, since Dask may run it again.
    run = replace(sent, corpus=corpus, records=[record.copy() for record in sent.records])
    with _laying_out:
        if name not in _engines:
            _engines.clear()
            _engines[name] = lay_out(run)
        runner = Runner(run, _engines[name], 1)
    runner.advance(number, target)
    runner.store_states()
    return run.records[number]
