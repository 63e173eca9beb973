"""The rules that lead from the statistics to one verdict. `docs/convergence.md` lists them."""

from enum import Enum
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from citezoo.evaluation.convergence.quantities import LP, SHARES, summarise
from citezoo.inference import Posterior
from citezoo.inference.runs.alignment import MATCH, NEARLY_EMPTY
from citezoo.inference.runs.warmup import TRACE_EVERY, Drift, measure_drift

Verdict = Literal["drifting", "multimodal", "mixed", "undetermined"]

LEAST_DRAWS, COMPARED_DRAWS, AMPLE_DRAWS = 20, 50, 100
"""The draws a chain that it takes to see drift, to compare chains, and to tell modes by R-hat alone."""
GOOD_R_HAT, HIGH_R_HAT, APART_R_HAT, SPLIT_R_HAT = 1.01, 1.1, 1.25, 1.5
LEAST_ESS, GOOD_ESS = 50, 400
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
    ROUGH_AGREEMENT = "mixed", "the chains agree, though more draws would sharpen the intervals"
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
    if finding.verdict != "mixed" and (recent := _recent_drift(posterior)) and recent.drifting.any():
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
    likeness, draws = posterior.similarity[:, in_use(posterior)].min(), posterior.stats[LP].shape[1]
    if draws < COMPARED_DRAWS:
        return Finding.FEW_DRAWS
    summary, measured = summarise(table), table.dropna(subset="r_hat")
    # Where nothing varies, as with one topic, every draw is exact.
    r_hat, ess = measured[["r_hat", "ess_bulk"]].median() if len(measured) else (1, np.inf)
    agrees = likeness >= IDENTICAL and r_hat <= HIGH_R_HAT and not any(summary["r_hat"] > APART_R_HAT)
    if agrees and ess >= LEAST_ESS and not any(summary["r_hat_90"] > SPLIT_R_HAT):
        is_precise = r_hat <= GOOD_R_HAT and all(summary["ess_bulk"] >= GOOD_ESS)
        return Finding.AGREEMENT if is_precise else Finding.ROUGH_AGREEMENT
    is_apart = likeness < IDENTICAL or r_hat > APART_R_HAT or table["r_hat"][LP].max() > SPLIT_R_HAT
    return Finding.MODES if likeness < MATCH or (is_apart and draws >= AMPLE_DRAWS) else Finding.SLOW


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
