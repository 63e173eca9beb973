"""The files of a source, whether it is one file, a folder or an archive.

An archive's members are read by position and never extracted by name, and its links are not followed,
so nothing outside it is touched.
"""

import bz2
import gzip
import io
import lzma
import os
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from citezoo.corpus.source_file import File, reporting_damage

MAX_RATIO = 200
"""How many times its own size an archive or a compressed file may unpack to..."""
ALWAYS_ALLOWED = 256 * 2**20
"""...unless it unpacks to no more than this."""
MAX_FILES = 2_000_000

TAR = (".tar", ".tgz", ".tar.gz", ".tar.xz", ".txz", ".tar.bz2")
DECOMPRESS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}


@contextmanager
def open_source(path: Path) -> Iterator[list[File]]:
    """The files of `path`, sorted by name, without hidden ones."""
    with ExitStack() as stack:
        with reporting_damage(str(path)):
            if path.is_dir():
                files = _folder(path)
            elif path.name.lower().endswith(TAR):
                files = _tar(path, stack.enter_context(tempfile.TemporaryFile()))
            elif path.suffix.lower() == ".zip":
                files = _zip(path, stack.enter_context(zipfile.ZipFile(path)))
            else:
                files = iter([_file(path.name, str(path), partial(path.open, "rb"), path.stat().st_size)])
            listed = []
            for file in files:
                listed.append(file)
                if len(listed) > MAX_FILES:
                    raise ValueError(f"{path} has more than {MAX_FILES:,} files")
        yield sorted(listed, key=lambda file: file.name)


def _is_hidden(name: str) -> bool:
    return any(
        part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in PurePosixPath(name).parts
    )


def _folder(root: Path) -> Iterator[File]:
    def refuse(error: OSError) -> None:
        raise error

    for folder, subfolders, names in os.walk(root, onerror=refuse):
        subfolders[:] = [name for name in subfolders if not _is_hidden(name)]
        for path in (Path(folder, name) for name in names if not _is_hidden(name)):
            if path.is_file():
                opener = partial(path.open, "rb")
                yield _file(path.relative_to(root).as_posix(), str(path), opener, path.stat().st_size)


def _zip(path: Path, archive: zipfile.ZipFile) -> Iterator[File]:
    members = [member for member in archive.infolist() if not member.is_dir()]
    check_growth(str(path), sum(member.file_size for member in members), path.stat().st_size)
    for member in members:
        if member.flag_bits & 1:
            raise ValueError(f"{path} is protected by a password: unpack it first")
        name = member.filename.replace("\\", "/")
        if not _is_hidden(name):
            yield _file(name, f"{path}/{name}", partial(archive.open, member), member.compress_size)


def _tar(path: Path, spool: IO[bytes]) -> Iterator[File]:
    """A compressed tar cannot seek, so its members are copied end to end into one nameless file."""

    def reopen(start: int, size: int) -> IO[bytes]:
        spool.seek(start)
        return io.BytesIO(spool.read(size))

    total = 0
    with tarfile.open(path) as archive:
        for member in archive:
            total += member.size + tarfile.BLOCKSIZE
            check_growth(str(path), total, path.stat().st_size)
            name = member.name.removeprefix("./")
            if member.isfile() and not _is_hidden(name) and (content := archive.extractfile(member)):
                opener = partial(reopen, spool.tell(), member.size)
                shutil.copyfileobj(content, spool)
                yield _file(name, f"{path}/{name}", opener, member.size)


def _file(name: str, where: str, opener: Callable[[], Any], size: int) -> File:
    stem, dot, suffix = name.rpartition(".")
    if (decompress := DECOMPRESS.get(dot + suffix.lower())) is None:
        return File(name, where, opener)
    return File(stem, where, lambda: io.BufferedReader(_Unpacking(opener(), decompress, where, size)))


class _Unpacking(io.RawIOBase):
    """A compressed file, whose full size shows only as it is read."""

    def __init__(self, packed: IO[bytes], decompress: Callable[..., Any], where: str, size: int) -> None:
        self.packed, self.stream, self.where, self.size = packed, decompress(packed), where, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        check_growth(self.where, self.stream.tell(), self.size)
        return self.stream.readinto(buffer)

    def close(self) -> None:
        self.packed.close()
        super().close()


def check_growth(where: str, unpacked: int, packed: int) -> None:
    if unpacked > max(ALWAYS_ALLOWED, MAX_RATIO * packed):
        raise ValueError(
            f"{where} unpacks to over {MAX_RATIO} times its size: if you trust it, unpack it first"
        )
