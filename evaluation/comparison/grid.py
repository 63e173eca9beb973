"""Run a comparison's cells here, on this machine's cores or on a Dask cluster, and keep what is done."""

import signal
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import pandas as pd
from loky import ProcessPoolExecutor
from tqdm.auto import tqdm

from citezoo.corpus import Corpus
from citezoo.corpus.files import StrPath, atomic_write
from citezoo.corpus.progress import wants_bar
from citezoo.evaluation.comparison.cells import Cell
from citezoo.inference.sampling import count_cores

Finished = Generator[tuple[int, pd.DataFrame], None, None]


def run_grid(
    corpus: Corpus,
    cells: Sequence[Cell],
    out: StrPath | None,
    threads: int | None,
    client: Any,
    progress: bool | None,
) -> pd.DataFrame:
    """The rows of all cells, in order. Those that `out` holds are read, and the others are saved there."""
    files = []
    if out is not None:
        folder = Path(out).expanduser() / "cells"
        folder.mkdir(parents=True, exist_ok=True)
        files = [folder / f"{cell.key(corpus)}.parquet" for cell in cells]
    results = {number: _read(file) for number, file in enumerate(files) if file.exists()}
    waiting = {number: cell for number, cell in enumerate(cells) if number not in results}
    bar = tqdm(initial=len(results), total=len(cells), unit=" cells", disable=not wants_bar(progress))
    with bar, closing(_run(corpus, waiting, count_cores(threads), client)) as finished:
        for number, rows in finished:
            results[number] = rows
            if files:
                with atomic_write(files[number]) as draft:
                    rows.to_parquet(draft)
            bar.update()
    return pd.concat([results[number] for number in range(len(cells))], ignore_index=True)


def _read(file: Path) -> pd.DataFrame:
    try:
        return pd.read_parquet(file)
    except (ValueError, OSError) as error:
        raise ValueError(f"{file} is damaged. Delete it, and it will be computed again.") from error


def _run(corpus: Corpus, cells: dict[int, Cell], cores: int, client: Any) -> Finished:
    """After an error or Ctrl-C, no cell is left running or waiting."""
    workers = min(cores, sum(cell.model is not None for cell in cells.values()))
    with ExitStack() as cleanup:
        if client is not None and cells:
            (on_every_worker,) = client.scatter([corpus], broadcast=True, hash=False)
            cluster = client.get_executor(pure=False)
            cleanup.callback(cluster.shutdown, wait=False)
            yield from _spread(cluster, cells, on_every_worker)
        elif workers > 1:
            # Processes, since NumPyro's handlers are global and the rankers hold the interpreter's lock.
            pool = ProcessPoolExecutor(workers, initializer=_start_worker)
            cleanup.callback(pool.shutdown, kill_workers=True)
            yield from _spread(pool, cells, corpus, cores // workers)
        else:
            yield from ((number, cell.run(corpus, cores)) for number, cell in cells.items())


def _spread(executor: Executor, cells: dict[int, Cell], *arguments: Any) -> Finished:
    numbers = {executor.submit(cell.run, *arguments): number for number, cell in cells.items()}
    for future in as_completed(numbers):
        yield numbers[future], future.result()


def _start_worker() -> None:
    # The parent handles Ctrl-C. tqdm's own lock is a semaphore, which a killed worker would leak.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tqdm.set_lock(threading.RLock())
