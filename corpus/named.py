"""Corpora that load by name, and are built or downloaded once into the user's cache."""

import contextlib
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import scipy

from citezoo.corpus.corpus import Corpus
from citezoo.corpus.files import atomic_write, cache_folder
from citezoo.corpus.progress import wants_bar
from citezoo.corpus.sources import open_source

PEPS_COMMIT = "ba4deeb7969588d937da609008d05bb83a47b1ab"
DOWNLOADS = {
    "cora": "https://linqs-data.soe.ucsc.edu/public/lbc/cora.tgz",
    "citeseer": "https://linqs-data.soe.ucsc.edu/public/lbc/citeseer.tgz",
    "peps": f"https://github.com/python/peps/archive/{PEPS_COMMIT}.tar.gz",
}
TIMEOUT_SECONDS = 30


def cached_scipy(build: Callable[[], Corpus]) -> Corpus:
    path = cache_folder() / f"scipy-{scipy.__version__}-citezoo-{version('citezoo')}.corpus"
    # The cache only saves time, so one that is missing, damaged or read-only is no error.
    with contextlib.suppress(OSError, ValueError):
        return Corpus.load(path)
    corpus = build()
    with contextlib.suppress(OSError):
        corpus.save(path)
    return corpus


def download(name: str, progress: bool | None) -> Path:
    """The archive of a named corpus, which enters the cache only once it is whole and opens."""
    url, path = DOWNLOADS[name], cache_folder() / f"{name}.tar.gz"
    if path.exists():
        return path
    import requests
    from tqdm.auto import tqdm

    hidden = not wants_bar(progress)
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response, atomic_write(path) as draft:
            response.raise_for_status()
            total = int(response.headers.get("Content-Length", 0))
            with (
                draft.open("wb") as file,
                tqdm.wrapattr(file, "write", total, desc=name, disable=hidden) as out,
            ):
                for block in response.iter_content(2**16):
                    out.write(block)
            with open_source(draft):
                pass
    except (requests.RequestException, ValueError) as error:
        raise OSError(
            f"could not download {url} ({error}); fetch it another way and load its path"
        ) from error
    return path
