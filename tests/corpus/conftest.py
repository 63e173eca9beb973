from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CITEZOO_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def samples():
    """The same three made-up papers in every format."""
    return Path(__file__).parent / "samples"


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
