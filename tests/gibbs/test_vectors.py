"""The compiled pieces of the sweep, against plain NumPy."""

import numpy as np
import pytest
from numba import njit, uint64
from scipy.sparse import csr_array

from citezoo.inference.gibbs.cells import sparse_counts
from citezoo.inference.gibbs.simd import WIDTH, row, store, uniforms
from citezoo.inference.gibbs.sweep import search_lane


@njit
def fill_with_uniforms(numbers, seed):
    state = uint64(seed)
    for start in range(0, len(numbers), WIDTH):
        state, drawn = uniforms(state)
        store(row(numbers, 0), start, drawn)


@njit
def search(running, lane, uniform):
    return search_lane(row(running, 0), lane, len(running), uniform)


def test_the_uniforms_are_the_halves_of_splitmix64():
    numbers, seed = np.empty(3 * WIDTH, np.float32), 2**63 - 5
    fill_with_uniforms(numbers, seed)
    bits = np.uint64(seed) + np.uint64(0x9E3779B97F4A7C15) * np.arange(
        1, len(numbers) // 2 + 1, dtype=np.uint64
    )
    bits = (bits ^ bits >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> 27) * np.uint64(0x94D049BB133111EB)
    np.testing.assert_array_equal(numbers, ((bits ^ bits >> 31).view(np.uint32) >> 8) / 2**24)


@pytest.mark.parametrize("vectors", [1, 2, 3, 5, 7, 16, 33])
def test_a_lanes_search_inverts_its_running_sums_and_passes_over_zeros(vectors):
    rng = np.random.default_rng(vectors)
    weights = rng.random((vectors, WIDTH), np.float32) * (rng.random((vectors, WIDTH)) < 0.5)
    running = weights.cumsum(axis=0)
    for lane in np.flatnonzero(running[-1]):
        for uniform in np.float32([0, 1 - 2**-24, *rng.random(10)]):
            topic = search(running.ravel(), lane, uniform)
            passed = np.searchsorted(running[:, lane], uniform * running[-1, lane], side="right")
            assert topic == passed * WIDTH + lane
            assert weights.flat[topic] > 0


@pytest.mark.parametrize("density", [0, 0.02, 0.5, 1])
def test_sparse_counts_are_the_cells_less_their_priors(density):
    rng = np.random.default_rng(0)
    counts = rng.integers(1, 900, (9, 3 * WIDTH)) * (rng.random((9, 3 * WIDTH)) < density)
    priors = rng.random(counts.shape, np.float32)
    found = sparse_counts(counts.astype(np.float32) + priors, priors, np.count_nonzero(counts))
    np.testing.assert_array_equal(csr_array(found, counts.shape).toarray(), counts)
