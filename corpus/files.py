"""Where results are written: the user's cache, and files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

StrPath = str | os.PathLike[str]


def cache_folder() -> Path:
    """The folder of built and downloaded corpora. `CITEZOO_CACHE` overrides the system's choice."""
    return Path(os.environ.get("CITEZOO_CACHE") or platformdirs.user_cache_path("citezoo"))


@contextmanager
def atomic_write(path: StrPath) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` only if the block ends without an error."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise OSError(f"cannot write {path}: it is a folder or a device, not a file")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
