"""The time and size of the report: `python -m benchmarks.report [scipy] [aan]`.

It times the whole command in a new process, so imports and loading the fit count.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import aan_fits
from benchmarks.data import cached_fit, corpus

FITS = {
    "scipy": lambda: cached_fit("cite-lda", corpus("scipy"), 20),
    "aan": lambda: aan_fits.fit(aan_fits.hidden_links()),
}


def measure(name: str) -> str:
    with TemporaryDirectory() as folder:
        FITS[name]().save(folder)
        started = time.perf_counter()
        subprocess.run(["citezoo", "report", folder], check=True, capture_output=True)
        seconds, size = time.perf_counter() - started, (Path(folder) / "report.html").stat().st_size
    return f"{name}: {seconds:.1f} s, {size / 1e6:.2f} MB"


if __name__ == "__main__":
    for name in sys.argv[1:] or FITS:
        print(measure(name))
