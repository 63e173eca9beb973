"""The time and memory that reading the ACL Anthology Network takes: a tenth of it, and all of it.

python -m benchmarks.loading
"""

import re
import resource
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import citezoo
from benchmarks import data

AAN = data.SOURCES["aan"]


def tenth(folder: Path) -> Path:
    """Every tenth paper, with the lines of the edge list that start at one."""
    records = re.split(rb"(?m)^(?=id = )", (AAN / "acl-metadata.txt").read_bytes())[1::10]
    ids = {record.partition(b"{")[2].partition(b"}")[0].decode() for record in records}
    (folder / "papers_text").mkdir(parents=True)
    (folder / "acl-metadata.txt").write_bytes(b"".join(records))
    links = (AAN / "acl.txt").read_text().splitlines(keepends=True)
    (folder / "acl.txt").write_text("".join(line for line in links if line.partition(" ")[0] in ids))
    for text in (AAN / "papers_text").iterdir():
        if text.stem in ids:
            shutil.copy(text, folder / "papers_text")
    return folder


def measure(source: Path, saved: Path) -> str:
    start = time.perf_counter()
    corpus = citezoo.load(source)
    loading = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # Linux counts in KiB.
    corpus.save(saved)
    start = time.perf_counter()
    citezoo.load(saved)
    reopening = time.perf_counter() - start
    return f"{corpus!r}\nloads in {loading:.1f} s and {peak:.2f} GiB, reopens in {reopening:.2f} s\n"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "saved")
        for source in (tenth(Path(folder, "tenth")), AAN):
            # A new process pays for its imports, and has a peak of memory of its own.
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                print(process.submit(measure, source, saved).result(), flush=True)
        if not (kept := data.WORK / "aan.corpus").exists():  # The other benchmarks need not read it again.
            citezoo.load(saved).save(kept)


if __name__ == "__main__":
    main()
