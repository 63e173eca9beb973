import jax
import pytest


@pytest.fixture(autouse=True)
def quick_compilation():
    """On corpora this small, optimising a program takes longer than running it."""
    before = jax.config.read("jax_disable_most_optimizations")
    jax.config.update("jax_disable_most_optimizations", True)
    yield
    jax.config.update("jax_disable_most_optimizations", before)
