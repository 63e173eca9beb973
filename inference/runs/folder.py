"""A fit's folder: one writer at a time, checkpoints, and no run replaced or resumed by mistake."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from citezoo.corpus.files import StrPath
from citezoo.inference.runs.run import Run
from citezoo.inference.runs.runner import Runner
from citezoo.inference.runs.storage import corpus_file, plain_settings, read_run, write_run

FIT_FILE = "fit.npz"
CHECKPOINT_SECONDS = 30.0
# On a slow disk, checkpoints grow rarer so that they take at most this share of the time.
CHECKPOINT_SHARE = 0.05
HASH = "[0-9a-f]"


def load_run(folder: StrPath) -> Run:
    return read_run(_fit_file(folder))


def _fit_file(folder: StrPath) -> Path:
    path = Path(folder).expanduser() / FIT_FILE
    if not path.is_file():
        raise FileNotFoundError(
            f"{folder} holds no fit. Give the folder that `fit --out` or `Fit.save` wrote."
        )
    return path


class FitFolder:
    """Inside `with FitFolder(path) as folder`, no other process can write there."""

    def __init__(self, path: StrPath, must_hold_fit: bool = False) -> None:
        self.path = _fit_file(path).parent if must_hold_fit else Path(path).expanduser()
        self._lock = FileLock(self.path / ".lock", blocking=False)
        self._written_corpus: Path | None = None

    def __enter__(self) -> Self:
        if self.path.exists() and not self.path.is_dir():
            raise NotADirectoryError(f"{self.path} is a file, and a fit is saved as a folder.")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise BlockingIOError(f"Another process is writing to {self.path}.") from None
        for name in (FIT_FILE, f"corpus-{HASH * 32}.npz"):
            self._remove(f".{HASH * 8}.{name}")  # half-written by a process that was killed
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def saved(self) -> Run | None:
        return load_run(self.path) if (self.path / FIT_FILE).exists() else None

    def saved_part_of(self, run: Run) -> Run | None:
        """What is saved of the same run. Any other run in the folder is an error."""
        if saved := self.saved():
            self._check_same(saved, run)
        return saved

    def check_superseded_by(self, run: Run) -> None:
        """Refuse unless `run` holds all that the folder does: the same chains, as far or further."""
        if saved := self.saved():
            self._check_same(saved, run, but="draws")
            if saved.sweeps > run.sweeps:
                raise self._taken("more draws")

    def _check_same(self, saved: Run, run: Run, but: str | None = None) -> None:
        theirs, ours = identity(saved), identity(run)
        for name in ours:
            if name != but and ours[name] != theirs[name]:
                is_hash = name in ("corpus", "structure")
                raise self._taken(
                    f"another {name}" if is_hash else f"{name} {theirs[name]}, not {ours[name]}"
                )

    def _taken(self, how: str) -> FileExistsError:
        return FileExistsError(
            f"{self.path} holds a fit with {how}. Choose another folder, or ask to overwrite it."
        )

    def write(self, run: Run) -> None:
        corpus = self.path / corpus_file(run.corpus)
        if corpus != self._written_corpus:
            run.corpus.save(corpus)
            self._written_corpus = corpus
        write_run(run, self.path / FIT_FILE)
        self._remove(f"corpus-{HASH * 32}.npz", but=corpus)

    def finish(self, runner: Runner, progress: bool | None, every: float = CHECKPOINT_SECONDS) -> None:
        """Run to the end, with a checkpoint at the start, every so many seconds, on Ctrl-C and at the end."""
        due = 0.0

        def checkpoint() -> None:
            nonlocal due
            if (started := time.monotonic()) >= due and not runner.run.finished:
                runner.store_states()
                self.write(runner.run)
                now = time.monotonic()
                due = now + (every and max(every, (now - started) / CHECKPOINT_SHARE))

        checkpoint()
        try:
            runner.finish(progress, after_slice=checkpoint)
        except KeyboardInterrupt:
            self.write(runner.run)
            raise
        self.write(runner.run)

    def _remove(self, pattern: str, but: Path | None = None) -> None:
        for path in set(self.path.glob(pattern)) - {but}:
            path.unlink()


def identity(run: Run) -> dict[str, Any]:
    """Everything that decides the result, as it reads back from a file."""
    settings = plain_settings(run.settings)
    described = {
        "model": run.settings.model,
        "corpus": run.corpus.fingerprint,
        **settings,
        **asdict(run.schedule),
    }
    return json.loads(json.dumps(described, default=lambda value: value.tolist()))
