"""Trained rankers, kept in memory and beside the fit that they belong to."""

import json
import warnings
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from citezoo.corpus.archive import read_archive, write_archive
from citezoo.corpus.files import StrPath
from citezoo.inference.runs.folder import HASH

Weights = dict[str, NDArray]

KIND = "ranker"
VERSION = 1
"""Raise this when a feature or the training changes its meaning. Older files are then passed over."""


class Store:
    """A file's name holds the fit's fingerprint and the ranker's settings, so no other is ever read."""

    def __init__(self, fingerprint: str, folder: StrPath | None = None) -> None:
        self.prefix = f"{KIND}-{fingerprint}"
        self.folder = None if folder is None else Path(folder).expanduser().absolute()
        self._trained: dict[str, Weights] = {}

    def fetch(self, settings: Any, train: Callable[[], Weights]) -> Weights:
        """The weights for these settings, which are trained only if they are nowhere to be found."""
        digest = sha256(json.dumps([VERSION, settings]).encode()).hexdigest()[:12]
        name = f"{self.prefix}-{digest}.npz"
        if name not in self._trained:
            self._trained[name] = self._read(name) or self._keep(name, train())
        return self._trained[name]

    def save(self, folder: Path) -> None:
        """Write all that has been trained, here or earlier. A store with no folder adopts this one."""
        saved = [path.name for path in self.folder.glob(f"{self.prefix}-*.npz")] if self.folder else []
        for name in {*saved, *self._trained}:
            if weights := self._trained.get(name) or self._read(name):
                self._write(folder / name, weights)
        self.folder = self.folder or folder.absolute()

    def _read(self, name: str) -> Weights | None:
        if self.folder:
            # A missing or damaged file costs only another training.
            with suppress(OSError, ValueError), read_archive(self.folder / name, KIND, VERSION) as saved:
                return saved[1]
        return None

    def _keep(self, name: str, weights: Weights) -> Weights:
        if self.folder and self.folder.is_dir():
            try:
                self._write(self.folder / name, weights)
            except OSError as error:
                warnings.warn(f"The trained ranker could not be saved with the fit: {error}", stacklevel=2)
        return weights

    def _write(self, path: Path, weights: Weights) -> None:
        write_archive(path, KIND, VERSION, {}, weights)
        # The folder may have held another fit before.
        for other in path.parent.glob(f"{KIND}-{HASH * 32}-{HASH * 12}.npz"):
            if not other.name.startswith(self.prefix):
                other.unlink(missing_ok=True)
