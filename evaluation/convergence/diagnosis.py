"""One verdict on a posterior, with its evidence and its advice."""

import json
from dataclasses import dataclass
from html import escape
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from citezoo.evaluation.convergence import wording
from citezoo.evaluation.convergence.agreement import recommendation_agreement
from citezoo.evaluation.convergence.quantities import LP, statistics, summarise
from citezoo.evaluation.convergence.verdict import Verdict, judge
from citezoo.inference import Posterior
from citezoo.inference.runs.warmup import Drift

WIDTH = 100


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """What `diagnose` found. It prints as a few lines of text."""

    verdict: Verdict
    """One of "mixed", "multimodal", "drifting" and "undetermined"."""
    reason: str
    evidence: tuple[str, ...]
    advice: str
    extend: dict[str, int]
    """The arguments of the `Fit.extend` that the advice asks for. Empty if it asks for none."""
    chains: pd.DataFrame
    """A chain a row: its log joint per token, its drift in 100 sweeps, and how many topics it found."""
    quantities: pd.DataFrame
    """Rank-normalised R-hat, bulk and tail ESS and MCSE of every watched quantity."""
    stable_topics: tuple[int, ...]
    """The topics that every chain found. Empty with one chain, which cannot show it."""
    agreement: float | None
    """The share of one chain's top ten recommendations that stands in another's."""

    @property
    def summary(self) -> pd.DataFrame:
        """A variable a row: the medians of its quantities' statistics, and the 90th percentile of R-hat."""
        return summarise(self.quantities)

    @property
    def call(self) -> str | None:
        """The call that follows the advice."""
        arguments = ", ".join(f"{name}={value}" for name, value in self.extend.items())
        return f"fit = fit.extend({arguments})" if arguments else None

    def command(self, folder: str = "DIR") -> str | None:
        """The command that follows the advice."""
        options = " ".join(f"--{name} {value}" for name, value in self.extend.items())
        return f"citezoo extend {folder} {options}" if options else None

    def to_dict(self) -> dict[str, Any]:
        """Everything as plain data for JSON. What could not be measured is None."""
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "evidence": list(self.evidence),
            "advice": self.advice,
            "extend": self.extend,
            "stable_topics": list(self.stable_topics),
            "recommendation_agreement": self.agreement,
            "chains": records(self.chains),
            "summary": records(self.summary),
            "quantities": records(self.quantities),
        }

    def describe(self, next_step: str | None = None) -> str:
        """The verdict, the evidence and the advice as text, and then `next_step`."""
        points = [fill(point, WIDTH, initial_indent="- ", subsequent_indent="  ") for point in self.evidence]
        lines = [f"{self.verdict}: {self.reason}", *points, fill(self.advice, WIDTH)]
        return "\n".join([*lines, f"    {next_step}"] if next_step else lines)

    def __repr__(self) -> str:
        return self.describe(self.call)

    def _repr_html_(self) -> str:
        points = "".join(f"<li>{escape(point)}</li>" for point in self.evidence)
        call = f"<pre>{self.call}</pre>" if self.call else ""
        return (
            f"<p><b>{self.verdict}</b>: {self.reason}</p><ul>{points}</ul><p>{escape(self.advice)}</p>{call}"
        )


def diagnose(posterior: Posterior) -> Diagnosis:
    """Judge the chains, with their topics aligned, by what does not depend on the topics' labels."""
    table = statistics(posterior)
    finding, drift = judge(posterior, table)
    chains, agreement = _chains(posterior, drift), recommendation_agreement(posterior)
    stable = np.flatnonzero(posterior.stability == 1).tolist() if posterior.chains > 1 else []
    evidence = [
        *wording.on_progress(posterior, chains),
        *wording.on_modes(posterior, chains, stable, agreement),
        *wording.on_mixing(table),
    ]
    advice, extend = wording.advise(finding, posterior, table)
    return Diagnosis(
        finding.verdict,
        finding.reason,
        tuple(evidence),
        advice,
        extend,
        chains,
        table,
        tuple(stable),
        agreement,
    )


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows with their index, in JSON's own types."""
    return json.loads(table.reset_index().to_json(orient="records", double_precision=15))


def _chains(posterior: Posterior, drift: Drift | None) -> pd.DataFrame:
    is_climbing = ~np.asarray(posterior.stats.get("converged", [[True]]), bool).all(axis=1)
    columns = {
        "lp_per_token": posterior.stats[LP].mean(axis=1) / posterior.schema.tokens,
        "drift": drift.rate if drift else np.nan,
        "drifting": drift.drifting if drift else np.broadcast_to(is_climbing, posterior.chains),
        "topics_found": posterior.found.sum(axis=1),
    }
    return pd.DataFrame(columns).rename_axis("chain")
