"""One file of a source, as bytes, as text or as numbered lines."""

import codecs
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

MAX_DOCUMENT = 64 * 2**20
"""The bytes of one page, article or JSON line."""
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
        with reporting_damage(self.where), self.opener() as stream:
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
def reporting_damage(where: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        cause = str(error).partition("\n")[0] or "it ends too soon"
        raise ValueError(f"{where} is damaged or incomplete: {cause}") from error
    except NotImplementedError as error:  # Windows packs large files in a way that Python cannot read.
        raise ValueError(f"{where} is compressed in an unusual way: unpack it first") from error
