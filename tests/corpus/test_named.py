import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import scipy
from support.reading import links

import citezoo
from citezoo.corpus import named
from citezoo.corpus.files import cache_folder
from citezoo.corpus.readers import scipy_docs


class Answering(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body, promised = self.server.answers.pop(0)
        self.send_response(status)
        self.send_header("Content-Length", str(promised))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def answers(monkeypatch):
    """What a server on this machine, which stands in for Cora's, will answer in turn."""
    with HTTPServer(("127.0.0.1", 0), Answering) as server:
        server.answers = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setitem(named.DOWNLOADS, "cora", f"http://127.0.0.1:{server.server_port}/cora.tgz")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server.answers
        server.shutdown()


@pytest.fixture
def archive(samples, tmp_path):
    return Path(shutil.make_archive(tmp_path / "cora", "gztar", samples, "linqs")).read_bytes()


def test_a_named_corpus_is_downloaded_once(answers, archive):
    answers += [(200, archive, len(archive))] * 2
    assert citezoo.load("cora").ids == citezoo.load("cora").ids == ("a", "b", "007")
    assert len(answers) == 1


@pytest.mark.parametrize("fault", ["missing", "cut off", "login page"])
def test_a_failed_download_leaves_nothing_and_is_tried_again(answers, archive, fault):
    faults = {
        "missing": (404, b"", 0),
        "cut off": (200, archive[:50], 500),
        "login page": (200, b"<html>", 6),
    }
    answers += [faults[fault], (200, archive, len(archive))]
    with pytest.raises(OSError, match="could not download"):
        citezoo.load("cora")
    assert not list(cache_folder().iterdir())
    assert len(citezoo.load("cora")) == 3


def test_a_folder_of_that_name_needs_no_download(answers, samples, tmp_path, monkeypatch):
    shutil.copytree(samples / "html", tmp_path / "cora")
    monkeypatch.chdir(tmp_path)
    assert citezoo.load("cora").ids == ("a", "b", "c")


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(FileNotFoundError, match="scipy, cora, citeseer, peps"):
        citezoo.load("corra")


def test_scipys_pages_are_built_offline_and_cached(monkeypatch):
    monkeypatch.setattr(scipy_docs, "SUBPACKAGES", ["fft", "linalg"])
    corpus = citezoo.load("scipy")
    assert ("scipy.fft.fft", "scipy.fft.ifft") in links(corpus)
    assert (set(corpus.labels), corpus.notes["version"]) == ({"fft", "linalg"}, f"SciPy {scipy.__version__}")
    assert corpus.summary()["links_with_context"] == len(corpus.links)
    monkeypatch.setattr(scipy_docs, "SUBPACKAGES", [])
    assert citezoo.load("scipy").fingerprint == corpus.fingerprint
