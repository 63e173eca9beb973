"""`citezoo evaluate` and `citezoo choose`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from citezoo.commands.cluster import scheduler_option
from citezoo.commands.corpus_options import COUNT, LoadCorpus, corpus_options
from citezoo.commands.fit import SWEEPS, given_options, threads_option

if TYPE_CHECKING:
    import pandas as pd

    from citezoo.evaluation.comparison import Evaluation


def list_option(*names: str, item: click.ParamType = click.STRING, **settings: Any) -> Callable:
    """An option that takes several values, with commas between them or by being repeated."""

    def split(ctx: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> list | None:
        return [
            item.convert(part.strip(), parameter, ctx) for text in given for part in text.split(",")
        ] or None

    metavar = "NAME,…" if item is click.STRING else "N,…"
    return click.option(*names, multiple=True, callback=split, metavar=metavar, **settings)


# Only the options that are given reach the library, so the defaults live there alone.
SHARED_OPTIONS = [
    list_option("--radii", "radii", item=SWEEPS, help="Context radii to try.  [default: the corpus's]"),
    click.option("--split", metavar="NAME", help="documents, folds, links or time.  [default: documents]"),
    click.option("--repeats", type=COUNT, help="Splits or folds.  [default: 5]"),
    click.option("--share", type=float, help="Held out.  [default: 0.3 of documents, 0.1 of links]"),
    click.option("--year", type=int, help="The first year that the split by time holds out."),
    list_option("--k", item=COUNT, help="Depths of recall, precision, F and nDCG.  [default: 10,50]"),
    click.option("--estimator", metavar="NAME", help="kataria adds that paper's estimate of the likelihood."),
    click.option("--candidates", metavar="NAME", help="Rank all documents, or the cited.  [default: all]"),
    click.option("--priors", metavar="FILE", help="A TOML file with a prior for any of the tables."),
    click.option("--chains", type=COUNT, help="Chains of each fit.  [default: 2]"),
    click.option("--warmup", type=SWEEPS, help="Sweeps before the first draw.  [default: 250]"),
    click.option("--draws", type=COUNT, help="Draws for each chain.  [default: 50]"),
    click.option("--engine", metavar="NAME", help="[default: the fastest that is exact]"),
    click.option("--seed", type=SWEEPS, help="Of the splits and the fits.  [default: 0]"),
    threads_option,
    scheduler_option,
    click.option("--out", metavar="DIR", help="Write the tables and a page here, and resume from here."),
    click.option(
        "--format", "form", type=click.Choice(["text", "csv", "json"]), default="text", show_default=True
    ),
]


def shared_options(command: Callable) -> Callable:
    for option in reversed(SHARED_OPTIONS):
        command = option(command)
    return command


@click.command()
@list_option(
    "--models", "--model", help="From `citezoo models`, or none.  [default: lda and its linked variants]"
)
@list_option("--rankers", "--ranker", help="Rankers to add to most-cited and tfidf.")
@list_option("--topics", item=COUNT, help="Numbers of topics.  [default: 20]")
@shared_options
@corpus_options
def evaluate(load_corpus: LoadCorpus, form: str, **options: Any) -> None:
    """Compare models and rankers on the same splits of CORPUS.

    With --out, the same command resumes after an interruption.
    """
    from citezoo.evaluation import comparison

    if options["models"] == ["none"]:
        options["models"] = []
    result = comparison.evaluate(load_corpus(), **_given(options))
    _show(result, result.table, form)
    _write(result, options["out"])


@click.command()
@click.option("--model", metavar="NAME", help="[default: cite-lda, or lda without links]")
@list_option("--topics", item=COUNT, help="Numbers to try.  [default: 5,10,20,40,80, or 20 with --radii]")
@click.option("--measure", metavar="NAME", help="[default: log_likelihood, or ndcg for the radius alone]")
@shared_options
@corpus_options
def choose(load_corpus: LoadCorpus, model: str | None, form: str, **options: Any) -> None:
    """Pick the number of topics or the context radius for CORPUS.

    Each setting is judged on the same validation splits.
    """
    from citezoo.evaluation import comparison
    from citezoo.models.lookup import default_model

    corpus = load_corpus()
    choice = comparison.choose(model or default_model(corpus), corpus, **_given(options))
    _show(choice, choice.table, form)
    _write(choice.evaluation, options["out"])


def _given(options: dict[str, Any]) -> dict[str, Any]:
    given = given_options(options)
    if "radii" in given:
        given["radius"] = given.pop("radii")
    return given


def _show(result: object, table: "pd.DataFrame", form: str) -> None:
    if form == "json":
        click.echo(table.to_json(orient="records", indent=2))
    else:
        click.echo(table.to_csv(index=False, lineterminator="\n").rstrip() if form == "csv" else repr(result))


def _write(result: "Evaluation", out: str | None) -> None:
    if out is not None:
        folder = Path(out).expanduser()
        result.table.to_csv(folder / "evaluation.csv", index=False)
        result.scores.to_csv(folder / "evaluation-splits.csv", index=False)
        result.report(folder / "evaluation.html")
        click.echo(f"\nThe page is {folder / 'evaluation.html'}", err=True)
