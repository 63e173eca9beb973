"""An evaluation as one HTML page."""

from functools import partial
from importlib.metadata import version

from citezoo.evaluation.comparison.plots import title
from citezoo.evaluation.comparison.results import SETTING, SIGNIFICANT, Evaluation, show_number
from citezoo.evaluation.page import HALF, Page, embed, render

INCHES_PER_ROW = 0.2


def evaluation_page(evaluation: Evaluation) -> Page:
    named = evaluation.table.assign(
        name=[evaluation.name(*row) for row in evaluation.table[SETTING].to_numpy()]
    )
    cells = {(row.name, row.measure): row for row in named.itertuples()}
    names = list(named["name"].unique())
    axes = [name for name in ("topics", "radius") if evaluation.varies(name)] or ["method"]
    size = (HALF[0], max(HALF[1], INCHES_PER_ROW * len(names) * (axes == ["method"]) + 0.6))
    plots = [
        (title(measure), embed(partial(evaluation.plot, measure, along=along), size))
        for measure in evaluation.headline
        for along in axes
    ]
    tests = {
        measure: evaluation.compare(measure) for measure in evaluation.measures if measure != "perplexity"
    }
    protocol = {name: value for name, value in vars(evaluation.design).items() if value is not None}
    summary = evaluation.corpus.summary()
    html = render(
        "evaluation.html",
        evaluation=evaluation,
        names=names,
        cells=cells,
        marks={measure: _marks(evaluation, measure) for measure in evaluation.headline},
        plots=plots,
        tests=tests,
        corpus={name: f"{summary[name]:,}" for name in ("documents", "tokens", "links", "mentions")},
        protocol=protocol | {"citezoo": version("citezoo")},
        title_of=title,
        show=show_number,
    )
    return Page(html)


def _marks(evaluation: Evaluation, measure: str) -> set[str]:
    """The best method, and those that a paired test cannot tell from it."""
    tests = evaluation.compare(measure)
    close = [
        evaluation.rows(measure)[SETTING].to_numpy()[0],
        *tests[tests["p"] >= SIGNIFICANT][SETTING].to_numpy(),
    ]
    return {evaluation.name(*setting) for setting in close}
