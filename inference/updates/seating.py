"""Auxiliary variables that make a collapsed table's concentration conjugate (Teh et al. 2006).

With a row integrated out, its concentrations a enter as Γ(A) / Γ(A + N) · ∏ Γ(a + n) / Γ(a). Seat each
cell's n tokens in a Chinese restaurant, which opens m tables, and draw w ~ Beta(A, N) for the row.
Given those, a enters as ∏ a^m · exp(−a · t) with t = −log w: a Poisson likelihood with exposure t.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.inference.dirichlet import log_gamma
from citezoo.models.priors import Layout

# The sweep keeps a count and its concentration in one float32.
LARGEST_CONCENTRATION = 2.0**20
SMALLEST_CONCENTRATION = 1e-10


class Seating(NamedTuple):
    opened: NDArray[np.int32]
    """m, for each stored cell of the counts."""
    opened_by_topic: NDArray[np.int64]
    exposure: NDArray[np.float64]
    """t, for each item of a mixture or each topic of an emission."""


def seat(rng: np.random.Generator, counts: csr_array, concentration: NDArray, table: Layout) -> Seating:
    """`concentration` is broadcastable to the counts, items × topics."""
    cells = np.broadcast_to(concentration, counts.shape)
    opened, by_topic, item_totals, topic_totals = _open_tables(
        rng, counts.data, counts.indices, counts.indptr, cells
    )
    axis, totals = (1, item_totals) if table.is_mixture else (0, topic_totals)
    strength = np.broadcast_to(concentration.mean(axis) * counts.shape[axis], totals.shape)
    with np.errstate(divide="ignore"):
        exposure = np.logaddexp(0, np.log(rng.standard_gamma(totals)) - log_gamma(rng, strength))
    return Seating(opened, by_topic, exposure)


def in_range(concentration: NDArray, table: str) -> NDArray[np.float64]:
    if not concentration.max() <= LARGEST_CONCENTRATION:
        raise ValueError(
            f"A concentration of {table!r} has passed {LARGEST_CONCENTRATION:,.0f}, which is the limit of "
            "exact counts. Give it a tighter hyperprior."
        )
    return np.maximum(concentration, SMALLEST_CONCENTRATION)


@njit(cache=True, nogil=True, error_model="numpy")
def _open_tables(
    rng: np.random.Generator, counts: NDArray, topics: NDArray, starts: NDArray, concentration: NDArray
) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    opened, by_topic = np.empty(len(counts), np.int32), np.zeros(concentration.shape[1], np.int64)
    item_totals, topic_totals = np.zeros(len(concentration)), np.zeros(concentration.shape[1])
    for item in range(len(concentration)):
        for cell in range(starts[item], starts[item + 1]):
            count, topic = counts[cell], topics[cell]
            prior, tables = concentration[item, topic], min(count, 1)
            for seated in range(1, count):
                tables += rng.random() * (prior + seated) < prior
            opened[cell] = tables
            by_topic[topic] += tables
            item_totals[item] += count
            topic_totals[topic] += count
    return opened, by_topic, item_totals, topic_totals
