"""The rules that lead from the statistics to one verdict. `docs/convergence.md` lists them."""

from enum import Enum
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from citezoo.evaluation.convergence.quantities import LP, SHARES, summarise
from citezoo.inference import Posterior
from citezoo.inference.alignment import MATCH, NEARLY_EMPTY
from citezoo.inference.warmup import TRACE_EVERY, Drift, measure_drift

Verdict = Literal["drifting", "multimodal", "mixed", "undetermined"]

LEAST_DRAWS, AMPLE_DRAWS = 20, 100
TYPICAL_R_HAT, HIGH_R_HAT, SPLIT_R_HAT = 1.02, 1.1, 1.5
TYPICAL_ESS, LOW_ESS = 100, 40
IDENTICAL = 0.95
"""The means of a topic in two chains that have mixed differ only by noise, and so have this cosine."""
MOST_DIVERGENT = 0.01
RECENT_SWEEPS = 400


class Finding(Enum):
    """Why a run has its verdict."""

    DRIFT = "drifting", "the log joint is still moving"
    CLIMB = "drifting", "the optimiser has not converged"
    MODES = "multimodal", "the chains have settled, but on different solutions"
    AGREEMENT = "mixed", "the chains agree"
    OPTIMUM = "undetermined", "an optimiser makes no draws to judge"
    FEW_DRAWS = "undetermined", "there are too few draws to say"
    ONE_CHAIN = "undetermined", "one chain has nothing to be compared with"
    DIVERGENCE = "undetermined", "the sampler diverged"
    SLOW = "undetermined", "the chains need more draws to tell"

    def __init__(self, verdict: Verdict, reason: str) -> None:
        self.verdict, self.reason = verdict, reason


def judge(posterior: Posterior, table: pd.DataFrame) -> tuple[Finding, Drift | None]:
    """The first rule that applies, and the drift if it could be measured."""
    lp, tokens = posterior.stats[LP], posterior.schema.tokens
    if posterior.schema.method != "mcmc":
        return (Finding.OPTIMUM if posterior.stats["converged"].all() else Finding.CLIMB), None
    if lp.shape[1] < LEAST_DRAWS:
        return Finding.FEW_DRAWS, None
    drift = measure_drift(lp, tokens, posterior.schedule.thin)
    if drift.drifting.any():
        return Finding.DRIFT, drift
    finding = _compare_chains(posterior, table)
    # A short stretch of draws can hide a drift that the end of the warm-up shows.
    if finding is not Finding.AGREEMENT and (recent := _recent_drift(posterior)) and recent.drifting.any():
        return Finding.DRIFT, recent
    return finding, drift


def in_use(posterior: Posterior) -> NDArray[np.bool_]:
    """The topics that hold tokens in some chain."""
    return posterior.draws[SHARES].mean(axis=1).max(axis=0) >= NEARLY_EMPTY / posterior.topics


def _compare_chains(posterior: Posterior, table: pd.DataFrame) -> Finding:
    if np.mean(posterior.stats.get("diverging", 0)) > MOST_DIVERGENT:
        return Finding.DIVERGENCE
    if posterior.chains == 1:
        return Finding.ONE_CHAIN
    likeness = posterior.similarity[:, in_use(posterior)].min()
    if likeness >= IDENTICAL and _mixes(table):
        return Finding.AGREEMENT
    r_hat = table["r_hat"]
    is_apart = likeness < IDENTICAL or r_hat.dropna().median() > HIGH_R_HAT or r_hat[LP].max() > SPLIT_R_HAT
    is_ample = posterior.stats[LP].shape[1] >= AMPLE_DRAWS
    return Finding.MODES if likeness < MATCH or (is_apart and is_ample) else Finding.SLOW


def _mixes(table: pd.DataFrame) -> bool:
    summary = summarise(table)
    return summary.empty or bool(
        table["r_hat"].median() <= TYPICAL_R_HAT
        and table["ess_bulk"].median() >= TYPICAL_ESS
        and summary["r_hat_90"].max() <= HIGH_R_HAT
        and summary["ess_bulk"].min() >= LOW_ESS
    )


def _recent_drift(posterior: Posterior) -> Drift | None:
    """Over the last sweeps of the run, up to half of it, where they reach back into the warm-up."""
    lp, thin = posterior.stats[LP], posterior.schedule.thin
    drawn = thin * lp.shape[1]
    window = min(RECENT_SWEEPS, (posterior.warmup + drawn) // 2)
    if window <= drawn or window < 8 * TRACE_EVERY:
        return None
    spaced = lp[:, (np.arange(TRACE_EVERY, drawn + 1, TRACE_EVERY) - 1) // thin]
    trace = np.hstack([posterior.warmup_lp, spaced])[:, -(window // TRACE_EVERY) :]
    return measure_drift(trace, posterior.schema.tokens, TRACE_EVERY)
