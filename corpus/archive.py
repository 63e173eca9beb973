"""The container of everything that is saved: an uncompressed zip of a JSON header and `.npy` arrays."""

import json
import struct
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus.files import StrPath, atomic_write

SMALLEST_MAPPED = 2**20
# A zip part's own header, which ends with the lengths of its name and of its extra field.
PART_HEADER = struct.Struct("<26xHH")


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
    path: StrPath, kind: str, version: int, memory_map: Callable[[dict], bool] = lambda header: False
) -> Iterator[tuple[dict[str, Any], dict[str, NDArray]]]:
    """Yield the header and the arrays. What the block cannot make sense of is reported as damage.

    If `memory_map` says so for this header, large arrays stay on the disk, and no change reaches the file.
    """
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
            read = partial(_map_array, file) if memory_map(header) else _read_array
            yield header, {name.removesuffix(".npy"): read(archive, name) for name in names}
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


def _map_array(file: BinaryIO, archive: zipfile.ZipFile, name: str) -> NDArray:
    part = archive.getinfo(name)
    if part.file_size < SMALLEST_MAPPED:
        return _read_array(archive, name)
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(member)
        data_start = member.tell()
        while member.read(SMALLEST_MAPPED):  # for the checksum
            pass
    if dtype.hasobject:
        raise ValueError(f"{name} holds Python objects")
    file.seek(part.header_offset)
    lengths = PART_HEADER.unpack(file.read(PART_HEADER.size))
    return np.memmap(
        file, dtype, "c", file.tell() + sum(lengths) + data_start, shape, "F" if is_fortran else "C"
    )
