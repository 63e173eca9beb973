"""The files of a source, whether it is one file, a folder or an archive.

An archive's members are read by position and never extracted by name, and its links are not followed,
so nothing outside it is touched.
"""

import bz2
import codecs
import gzip
import io
import lzma
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

MAX_RATIO = 200
"""How many times its own size an archive or a compressed file may unpack to..."""
ALWAYS_ALLOWED = 256 * 2**20
"""...unless it unpacks to no more than this."""
MAX_DOCUMENT = 64 * 2**20
"""The bytes of one page, article or JSON line."""
MAX_FILES = 2_000_000

TAR = (".tar", ".tgz", ".tar.gz", ".tar.xz", ".txz", ".tar.bz2")
DECOMPRESS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
BYTE_ORDER_MARKS = [
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error, EOFError)


@dataclass(frozen=True)
class File:
    name: str
    """Its path within the source, with slashes and without a suffix such as `.gz`."""
    where: str
    """Its name in error messages."""
    opener: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _reporting_damage(self.where), self.opener() as stream:
            yield stream

    def read(self, size: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def read_document(self) -> bytes:
        """The content of a file that holds a single document."""
        with self.open() as stream:
            content = bytearray()
            while len(content) <= MAX_DOCUMENT and (block := stream.read(2**18)):
                content += block
        if len(content) > MAX_DOCUMENT:
            raise ValueError(f"{self.where}: one document may have at most {MAX_DOCUMENT >> 20} MiB")
        return bytes(content)

    def read_text(self, encoding: str | None = None) -> str:
        """The text of a file that holds a single document."""
        text = _decoding(io.BytesIO(self.read_document()), encoding).read()
        _check_decoded(text, self.where, 1, encoding)
        return text

    def all_lines(self, encoding: str | None = None) -> Iterator[str]:
        with self.open() as stream:
            text = _decoding(stream, encoding)
            for number, line in enumerate(iter(partial(text.readline, MAX_DOCUMENT + 1), ""), 1):
                if len(line) > MAX_DOCUMENT:
                    raise ValueError(
                        f"{self.where}, line {number}: a line may have at most {MAX_DOCUMENT >> 20} MiB"
                    )
                _check_decoded(line, self.where, number, encoding)
                yield line

    def lines(self, encoding: str | None = None) -> Iterator[tuple[str, str]]:
        """Yield each line that is not blank, after its place for error messages."""
        for number, line in enumerate(self.all_lines(encoding), 1):
            if not line.isspace():
                yield f"{self.where}, line {number}", line


def check_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise ValueError(f"unknown encoding {encoding!r}; usual ones are utf-8, cp1252 and latin-1") from None


def _decoding(stream: Any, encoding: str | None) -> io.TextIOWrapper:
    """A byte order mark says what a file is. Without one it is UTF-8, unless the user knows better."""
    buffered = io.BufferedReader(stream)
    marked = next((name for mark, name in BYTE_ORDER_MARKS if buffered.peek(3).startswith(mark)), None)
    errors = "replace" if marked == "utf-16" else "surrogateescape"
    return io.TextIOWrapper(buffered, marked or encoding or "utf-8", errors)


def _check_decoded(text: str, where: str, first_line: int, encoding: str | None) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        line = first_line + text.count("\n", 0, error.start)
        raise ValueError(
            f"{where}, line {line}: not {encoding or 'UTF-8'}; give the file's encoding, "
            "which is cp1252 for most files from Windows or Excel"
        ) from None


@contextmanager
def open_source(path: Path) -> Iterator[list[File]]:
    """The files of `path`, sorted by name, without hidden ones."""
    with ExitStack() as stack:
        with _reporting_damage(str(path)):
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


def _file(name: str, where: str, opener: Callable[[], IO[bytes]], size: int) -> File:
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


@contextmanager
def _reporting_damage(where: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise ValueError(f"{where} is damaged or incomplete: {str(error).splitlines()[0]}") from error
