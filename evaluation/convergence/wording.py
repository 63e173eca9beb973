"""A diagnosis in words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from citezoo.evaluation.convergence.agreement import TOP
from citezoo.evaluation.convergence.quantities import LP, summarise, title
from citezoo.evaluation.convergence.verdict import COMPARED_DRAWS, GOOD_ESS, GOOD_R_HAT, Finding
from citezoo.inference import Posterior
from citezoo.inference.runs.warmup import FAST

MOST_LISTED = 12
USUAL_DRAWS, USUAL_WARMUP = 500, 1_000

ADVICE = {
    Finding.DRIFT: "These draws are not yet from the posterior. Count them as warm-up, and continue.",
    Finding.CLIMB: "Let it run on, which continues from where it stopped.",
    Finding.MODES: (
        "This is usual for real text, and longer chains seldom cure it. Use the predictions and "
        "recommendations, which pool all chains and gain from more of them. Interpret the stable topics, "
        "and take each of the others as one reading among several. Fewer topics are often more stable."
    ),
    Finding.AGREEMENT: "Use the topics, the predictions and their intervals as they are.",
    Finding.ROUGH_AGREEMENT: (
        "Use the topics and the predictions. Before you quote intervals, draw on until R-hat is "
        f"{GOOD_R_HAT} and the ESS {GOOD_ESS}."
    ),
    Finding.OPTIMUM: (
        "Use the result as an estimate that says nothing sure about its own uncertainty, and trust the "
        "topics that every restart found. For draws from the posterior, fit with a sampler."
    ),
    Finding.FEW_DRAWS: f"Comparing chains takes at least {COMPARED_DRAWS} draws of each. Draw more.",
    Finding.ONE_CHAIN: "Fit again with four chains: only a second one can show that other solutions exist.",
    Finding.DIVERGENCE: (
        "The draws may be biased. NUTS diverges at Dirichlet concentrations below about 0.5: "
        "raise them, or use the Gibbs engine."
    ),
    Finding.SLOW: "No separate modes show, but the chains have not yet covered the same ground. Draw more.",
}


def advise(finding: Finding, posterior: Posterior, table: pd.DataFrame) -> tuple[str, dict[str, int]]:
    """What to do, and the arguments of `extend` that do it."""
    advice, draws = ADVICE[finding], posterior.stats[LP].shape[1]
    sweeps = posterior.warmup + draws * posterior.schedule.thin
    if finding is Finding.DRIFT:
        # The log joint levels off with the logarithm of the sweeps, so the run should at least double.
        return advice, {
            "warmup": _round_up(max(sweeps, USUAL_WARMUP - sweeps)),
            "draws": max(draws, USUAL_DRAWS),
        }
    if finding is Finding.CLIMB:
        return advice, {"warmup": _round_up(max(sweeps, USUAL_WARMUP))}
    if finding in (Finding.FEW_DRAWS, Finding.SLOW):
        return advice, {"draws": _round_up(max(3 * draws, USUAL_DRAWS - draws))}
    if finding is Finding.ROUGH_AGREEMENT:
        shortfall = GOOD_ESS / summarise(table)["ess_bulk"].min()
        return advice, {"draws": _round_up(draws * max(shortfall - 1, 1))}
    return advice, {}


def on_progress(posterior: Posterior, chains: pd.DataFrame) -> list[str]:
    moving, stats = chains[chains["drifting"]], posterior.stats
    if posterior.schema.method != "mcmc":
        result = "one estimate" if posterior.schema.method == "point" else "one variational approximation"
        outcome = "Every restart converged to a local optimum."
        if len(moving):
            late = _named("Restart", moving.index)
            outcome = f"{late} had not converged after {posterior.warmup:,} iterations."
        return [
            f"The {posterior.settings.engine} engine is not MCMC. Each chain is a restart that gives "
            f"{result}, so R-hat and ESS do not apply.",
            outcome,
        ]
    if len(moving):
        fastest = moving["drift"].abs().idxmax()
        rate = moving["drift"][fastest]
        points = [
            f"{_named('Chain', moving.index)} {'is' if len(moving) == 1 else 'are'} still drifting. "
            f"The log joint of chain {fastest} {'rises' if rate > 0 else 'falls'} by {abs(rate):.2g} "
            f"per token every 100 sweeps; a settled chain stays within {FAST}."
        ]
        if posterior.schedule.warmup is None and posterior.warmup >= posterior.schedule.max_warmup:
            points.append(f"The automatic warm-up stopped at its cap of {posterior.warmup:,} sweeps.")
    elif chains["drift"].isna().all():
        points = ["In so few draws, a drift cannot be told from noise."]
    else:
        points = [f"No chain drifts: no log joint clearly moves by {FAST} per token in 100 sweeps."]
    if divergent := int(np.sum(stats.get("diverging", 0))):
        points.append(f"{divergent:,} of {stats[LP].size:,} transitions diverged.")
    return points


def on_modes(
    posterior: Posterior, chains: pd.DataFrame, stable: Sequence[int], agreement: float | None
) -> list[str]:
    if posterior.chains == 1:
        return []
    chain, count = "chain" if posterior.schema.method == "mcmc" else "restart", posterior.topics
    if len(stable) == count:
        points = [f"Every {chain} found {'the same topic' if count == 1 else f'the same {count:,} topics'}."]
    else:
        which = f": {_listed(stable)}" if stable else ""
        points = [
            f"Every {chain} found {len(stable):,} of the {count:,} topics{which}. "
            f"The {chain}s' log joints lie up to {np.ptp(chains['lp_per_token']):.2g} per token apart."
        ]
    if agreement is not None:
        points.append(f"Two {chain}s share {agreement:.0%} of their top {TOP} recommendations.")
    return points


def on_mixing(table: pd.DataFrame) -> list[str]:
    summary = summarise(table).dropna(subset="r_hat")
    if summary.empty:
        return []
    worst = summary["r_hat"].idxmax()
    return [
        f"Over {summary['quantities'].sum():,} quantities the median R-hat is {table['r_hat'].median():.2f} "
        f"and the median ESS {table['ess_bulk'].median():,.0f}. "
        f"R-hat is highest for the {title(worst)}, at {summary['r_hat'][worst]:.2f}."
    ]


def _named(noun: str, numbers: Sequence[int]) -> str:
    return f"{noun}{'s' if len(numbers) > 1 else ''} {_listed(numbers)}"


def _listed(numbers: Sequence[int]) -> str:
    names = [str(number) for number in numbers]
    if len(names) > MOST_LISTED + 1:
        names[MOST_LISTED:] = [f"{len(names) - MOST_LISTED} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def _round_up(count: float) -> int:
    return 100 * int(np.ceil(count / 100))
