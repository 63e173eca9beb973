"""The report on a posterior, as one page."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from textwrap import shorten
from typing import Any

from citezoo.evaluation import Diagnosis, plots
from citezoo.evaluation.convergence import quantities
from citezoo.evaluation.convergence.quantities import LP, SHARES
from citezoo.evaluation.convergence.verdict import LEAST_DRAWS
from citezoo.evaluation.findings import Findings
from citezoo.evaluation.page import HALF, QUARTER, Page, embed, render
from citezoo.evaluation.style import colour
from citezoo.inference import Posterior

MOST_TRACES, LONGEST_SETTING = 6, 300


@dataclass(frozen=True, repr=False)
class Report(Page):
    """The page, and what it says as data."""

    findings: Findings

    @property
    def diagnosis(self) -> Diagnosis:
        return self.findings.diagnosis

    @property
    def verdict(self) -> str:
        return self.diagnosis.verdict

    def to_dict(self) -> dict[str, Any]:
        """What `citezoo report --format json` prints."""
        return self.findings.to_dict()

    def __repr__(self) -> str:
        return repr(self.diagnosis)


def report(posterior: Posterior) -> Report:
    """The verdict, its evidence, a topic browser, predictive checks and all that made the fit."""
    findings = Findings(posterior)
    html = render(
        "report.html",
        findings=findings,
        diagnosis=findings.diagnosis,
        posterior=posterior,
        pictures=_pictures(findings),
        traces=_traces(findings),
        checks=[
            (check, embed(partial(plots.variety, check)), embed(partial(plots.spread, check)))
            for check in findings.checks
        ],
        title=quantities.title,
        colour=colour,
        brief=lambda value: shorten(repr(value), LONGEST_SETTING, placeholder=" …"),
    )
    return Report(html, findings)


def _pictures(findings: Findings) -> dict[str, str]:
    """Those that this posterior has something to show in."""
    posterior, diagnosis = findings.posterior, findings.diagnosis
    drawings: dict[str, Callable] = {"progress": partial(plots.progress, posterior)}
    if posterior.chains > 1:
        drawings["stability"] = partial(plots.stability, posterior)
    if diagnosis.quantities["r_hat"].notna().any():
        drawings["r_hat"] = partial(plots.r_hat, diagnosis)
    if diagnosis.quantities["ess_bulk"].notna().any():
        drawings["ess"] = partial(plots.ess, diagnosis)
    if posterior.topics > 1:
        drawings["shares"] = partial(plots.shares, posterior)
        if len(posterior.corpus.links):
            drawings["topic_links"] = partial(plots.topic_links, posterior)
    return {name: embed(draw, HALF) for name, draw in drawings.items()}


def _traces(findings: Findings) -> list[dict[str, Any]]:
    """For each variable, the quantity whose ESS is its median: the worst of many is mostly chance."""
    posterior, table = findings.posterior, findings.diagnosis.quantities.dropna(subset="ess_bulk")
    can_rank = posterior.chains > 1 and posterior.stats[LP].shape[1] >= LEAST_DRAWS
    traces = []
    for variable, rows in list(table.groupby("variable", sort=False))[:MOST_TRACES]:
        _, name = rows["ess_bulk"].sort_values().index[(len(rows) - 1) // 2]
        chosen = posterior, variable, quantities.element_names(posterior, variable).index(name)
        traces.append(
            {
                "variable": variable,
                "name": f"topic {name}" if variable == SHARES else name,
                "trace": embed(partial(plots.trace, *chosen), QUARTER),
                "ranks": embed(partial(plots.ranks, *chosen), QUARTER) if can_rank else None,
            }
        )
    return traces
