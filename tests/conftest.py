from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared/data"


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora, which the repository may not hold."""
    if not SHARED.is_dir():
        pytest.skip("the real corpora in ../shared/data are absent")
    return SHARED
