"""The container of everything that is saved: an uncompressed zip of a JSON header and `.npy` arrays."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus.files import StrPath, atomic_write


class NewerFormatError(ValueError):
    """A file was saved by a later release."""


def header_name(kind: str) -> str:
    return f"citezoo-{kind}.json"


def write_archive(
    path: StrPath, kind: str, version: int, header: dict, arrays: Mapping[str, NDArray]
) -> None:
    """Write one file, which appears whole or not at all. Nothing is pickled."""
    text = json.dumps({"version": version, **header}, default=lambda value: value.tolist())
    with atomic_write(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo(header_name(kind)), text)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


@contextmanager
def read_archive(
    path: StrPath, kind: str, version: int
) -> Iterator[tuple[dict[str, Any], dict[str, NDArray]]]:
    """Yield the header and the arrays. What the block cannot make sense of is reported as damage."""
    with Path(path).expanduser().open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            # A compressed part could unpack to any size.
            if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
                raise ValueError("its parts are compressed")
            header = json.loads(archive.read(header_name(kind)))
            if (found := header.pop("version")) > version:
                raise NewerFormatError(f"{path} has format {found}, from a newer citezoo: upgrade to open it")
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            yield header, {name.removesuffix(".npy"): _read_array(archive, name) for name in names}
        except (NewerFormatError, MemoryError):
            raise
        except Exception as error:
            raise ValueError(f"{path} is damaged: {error}") from error


def _read_array(archive: zipfile.ZipFile, name: str) -> NDArray:
    with archive.open(name) as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        # The checksum is tested only when a part has been read to its end.
        if member.read(1):
            raise ValueError(f"{name} is longer than its array")
    return array
