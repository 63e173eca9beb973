"""No run is lost, and none is replaced or resumed by mistake."""

import errno
import itertools
import json
import multiprocessing
import signal
import threading
import zipfile

import numpy as np
import pytest
from support.corpora import planted
from support.runs import SETTINGS, assert_same, fit_and_die, long_fit

import citezoo
from citezoo.facade import InterruptedWarning
from citezoo.inference.gibbs.chain import GibbsChain
from citezoo.inference.runs.folder import FitFolder


@pytest.fixture(scope="module")
def unbroken():
    return long_fit()


def test_twenty_kills_each_resume_to_the_unbroken_result(unbroken, tmp_path):
    context, rng, sweeps = multiprocessing.get_context("forkserver"), np.random.default_rng(0), set()
    context.set_forkserver_preload(["citezoo.fitting", "scipy.optimize"])
    for kill in range(20):
        folder, seconds = tmp_path / str(kill), kill % 2 * rng.uniform(0, 0.05)
        process = context.Process(target=fit_and_die, args=(folder, int(rng.integers(45)), seconds))
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        sweeps.add(citezoo.Fit.load(folder).run.sweeps if (folder / "fit.npz").exists() else None)
        assert_same(long_fit(out=folder), unbroken)
        assert [path.name for path in folder.glob(".*.npz")] == []
    assert len(sweeps) >= 3


@pytest.fixture
def ctrl_c():
    """A process that was started in the background ignores SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("at_sweep", [20, 100])
@pytest.mark.parametrize("saved", [False, True])
def test_ctrl_c_keeps_what_there_is(at_sweep, saved, unbroken, tmp_path, monkeypatch):
    step, once = GibbsChain.step, threading.Lock()

    def interrupted_step(chain, sweep):
        step(chain, sweep)
        if sweep == at_sweep and once.acquire(blocking=False):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            threading.Event().wait(0.2)

    monkeypatch.setattr(GibbsChain, "step", interrupted_step)
    with pytest.warns(InterruptedWarning):
        partial = long_fit(out=tmp_path if saved else None)
    assert not partial.finished
    assert max(record.sweeps for record in partial.run.records) > at_sweep
    assert "interrupted" in repr(partial)
    assert_same(long_fit(out=tmp_path) if saved else partial.extend(), unbroken)


def test_a_full_disk_leaves_the_last_checkpoint(unbroken, tmp_path, monkeypatch):
    write, written = np.lib.format.write_array, itertools.count()

    def until_full(*args, **kwargs):
        if next(written) > 15:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(*args, **kwargs)

    with monkeypatch.context() as patch:
        patch.setattr(np.lib.format, "write_array", until_full)
        with pytest.raises(OSError, match="No space"):
            long_fit(out=tmp_path, checkpoint_seconds=0)
    assert citezoo.Fit.load(tmp_path).run.sweeps > 0
    assert_same(long_fit(out=tmp_path), unbroken)


@pytest.mark.parametrize(
    "changes", [{"seed": 6}, {"topics": 5}, {"draws": 10}, {"priors": {"doc_topics": 0.37}}, {"threads": 6}]
)
def test_other_settings_are_not_resumed_or_written_unasked(changes, unbroken, tmp_path):
    unbroken.save(tmp_path)
    with pytest.raises(FileExistsError, match="holds a fit with"):
        long_fit(out=tmp_path, **changes)
    with pytest.raises(FileExistsError):
        long_fit(**changes).save(tmp_path)
    assert_same(citezoo.Fit.load(tmp_path), unbroken)
    assert_same(long_fit(out=tmp_path, overwrite=True, **changes), citezoo.Fit.load(tmp_path))


@pytest.mark.parametrize("corpus", [planted(length=50, seed=1), planted(length=50).with_radius(1)])
def test_another_corpus_is_not_resumed(corpus, unbroken, tmp_path):
    unbroken.save(tmp_path)
    with pytest.raises(FileExistsError, match="another corpus"):
        citezoo.fit("cite-lda", corpus, out=tmp_path, **SETTINGS)


def test_a_finished_run_is_reopened_and_other_files_are_left(unbroken, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    unbroken.save(tmp_path)
    written = (tmp_path / "fit.npz").stat().st_mtime_ns
    assert_same(long_fit(out=tmp_path), unbroken)
    assert (tmp_path / "fit.npz").stat().st_mtime_ns == written
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_folder_has_one_writer(tmp_path):
    with FitFolder(tmp_path), pytest.raises(BlockingIOError, match="Another process"):
        long_fit(out=tmp_path)


@pytest.mark.parametrize("pattern", ["fit.npz", "corpus-*.npz"])
@pytest.mark.parametrize("damage", ["cut", "emptied", "flipped"])
def test_a_damaged_file_is_named_and_kept(pattern, damage, unbroken, tmp_path):
    unbroken.save(tmp_path)
    (path,) = tmp_path.glob(pattern)
    whole, middle = path.read_bytes(), path.stat().st_size // 2
    flipped = (
        whole[:middle] + bytes(255 - byte for byte in whole[middle : middle + 99]) + whole[middle + 99 :]
    )
    path.write_bytes(damaged := {"cut": whole[:middle], "emptied": b"", "flipped": flipped}[damage])
    for attempt in (lambda: citezoo.Fit.load(tmp_path), lambda: long_fit(out=tmp_path)):
        with pytest.raises(ValueError, match=f"{path.name} is (damaged|not a saved corpus)"):
            attempt()
    assert path.read_bytes() == damaged


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "fit.npz", "w") as archive:
        archive.writestr("citezoo-fit.json", json.dumps({"version": 99}))
    with pytest.raises(ValueError, match="newer citezoo"):
        citezoo.Fit.load(tmp_path)
