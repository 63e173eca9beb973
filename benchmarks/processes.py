"""Time a call, give it a process of its own, and read the memory of a process."""

import ctypes
import gc
import pickle
import re
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

# `multiprocessing` would import the calling module, and with it citezoo, into a peer's process.
CHILD = """
import os, pickle, pkgutil, sys
answer, _ = os.fdopen(os.dup(1), "wb"), os.dup2(2, 1)
name, arguments = pickle.load(sys.stdin.buffer)
with answer:
    pickle.dump(pkgutil.resolve_name(name)(*arguments), answer)
"""


def in_new_process(function: str, *arguments: object) -> Any:
    """The result of a function that is named as "module:function"."""
    call = pickle.dumps((function, arguments))
    return pickle.loads(subprocess.check_output([sys.executable, "-c", CHILD], input=call))


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def megabytes(field: str = "VmHWM") -> float:
    """By default this process's peak. Unlike that of `getrusage`, it does not start at its parent's."""
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def cost(work: Callable[[], object]) -> tuple[float, float]:
    """The seconds that a call takes, and the megabytes by which it grows the process at its peak."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # or the call would reuse what earlier ones freed
    Path("/proc/self/clear_refs").write_text("5")
    before = megabytes("VmRSS")
    return seconds(work), megabytes() - before


def peak_of_command(arguments: list[str]) -> float:
    from citezoo.commands import main

    with redirect_stdout(StringIO()):
        main(arguments, standalone_mode=False)
    return megabytes()
