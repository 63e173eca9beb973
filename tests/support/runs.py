"""Runs that tests compare, interrupt and kill."""

import itertools
import os
import signal
import threading

import numpy as np

import citezoo
from support.corpora import planted

SETTINGS = {"topics": 4, "chains": 3, "warmup": 60, "draws": 90, "seed": 5}


def long_fit(**changes):
    return citezoo.fit("cite-lda", planted(length=50), **SETTINGS | changes)


def assert_same(left, right):
    for part in ("stats", "draws", "tables", "warmup_lp"):
        np.testing.assert_equal(getattr(left.posterior, part), getattr(right.posterior, part))


def fit_and_die(folder, writes, seconds):
    """Be killed so many seconds after writing so many arrays. At no seconds, that is inside a file."""
    write, written = np.lib.format.write_array, itertools.count()

    def fatal_write(*args, **kwargs):
        write(*args, **kwargs)
        if next(written) == writes:
            timer = threading.Timer(seconds, os.kill, (os.getpid(), signal.SIGKILL))
            timer.start()
            if not seconds:
                timer.join()

    np.lib.format.write_array = fatal_write
    long_fit(out=folder, checkpoint_seconds=0)
    signal.raise_signal(signal.SIGKILL)
