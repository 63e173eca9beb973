"""`citezoo fit` and `citezoo extend`."""

import shlex
import warnings
from typing import TYPE_CHECKING, Any

import click

from citezoo.commands.cluster import scheduler_option, scratch_option
from citezoo.commands.corpus_options import COUNT, AtLeast, LoadCorpus, corpus_options
from citezoo.commands.report import announce

if TYPE_CHECKING:
    from citezoo.facade import Fit

SWEEPS = AtLeast(0)
INTERRUPTED = 130

threads_option = click.option("--threads", type=COUNT, help="Cores to use.  [default: all]")
report_option = click.option(
    "--report/--no-report", default=True, help="Write DIR/report.html.  [default: yes]"
)


@click.command()
@click.option("--out", metavar="DIR", required=True, help="The folder for checkpoints and the result.")
@click.option(
    "--model", metavar="NAME", help="See `citezoo models`.  [default: cite-lda, or lda without links]"
)
@click.option("--topics", type=COUNT, default=20, help="How many topics.  [default: 20]")
@click.option("--priors", metavar="FILE", help="A TOML file with a prior for any of the tables.")
@click.option(
    "--set",
    "options",
    type=(str, float),
    multiple=True,
    metavar="NAME NUMBER",
    help="An option of the model's own, as in `--set link_share 0.2`. See `citezoo models NAME`.",
)
@click.option("--chains", type=COUNT, help="Independent chains, which are pooled.  [default: 4]")
@click.option("--warmup", type=SWEEPS, help="Sweeps before the first draw.  [default: until the drift stops]")
@click.option("--draws", type=COUNT, help="Draws for each chain.  [default: 500]")
@click.option("--thin", type=COUNT, help="Sweeps for each draw.  [default: 1]")
@click.option("--seed", type=SWEEPS, help="The same seed gives the same fit.  [default: 0]")
@threads_option
@click.option(
    "--engine", metavar="NAME", help="Such as gibbs, nuts, svi or em.  [default: the fastest that is exact]"
)
@click.option(
    "--checkpoint-seconds",
    type=click.FloatRange(min=0),
    metavar="S",
    help="The least time between checkpoints.  [default: 30]",
)
@click.option("--overwrite", is_flag=True, help="Start afresh, and replace the fit that DIR holds.")
@report_option
@scheduler_option
@click.option(
    "--shards", type=COUNT, help="For --engine sharded.  [default: by the cluster's and the corpus's size]"
)
@scratch_option
@corpus_options
def fit(load_corpus: LoadCorpus, model: str | None, out: str, report: bool, **settings: Any) -> None:
    """Fit a model to CORPUS, save it in DIR and print its topics.

    CORPUS is a file, a folder, an archive, or one of the names scipy, cora, citeseer and peps.
    After an interruption, the same command resumes.
    """
    from citezoo import facade, fitting
    from citezoo.models.lookup import default_model, find_model

    warnings.simplefilter("ignore", facade.InterruptedWarning)
    options = {name: int(value) if value.is_integer() else value for name, value in settings.pop("options")}
    given: dict[str, Any] = options | given_options(settings)
    chosen = model and find_model(model)  # a misspelt name should not wait for the corpus
    corpus = load_corpus()
    result = fitting.fit(chosen or default_model(corpus), corpus, out=out, **given)
    _show(result, out, report, "The same command")


@click.command()
@click.argument("folder", metavar="DIR")
@click.option("--draws", type=COUNT, help="More draws for each chain.  [default: as many again]")
@click.option("--warmup", type=SWEEPS, default=0, help="Sweep this often first, and drop the draws so far.")
@threads_option
@report_option
@scheduler_option
@scratch_option
def extend(folder: str, report: bool, **settings: Any) -> None:
    """Continue the chains of the fit in DIR. An interrupted run is finished."""
    from citezoo import facade, fitting

    warnings.simplefilter("ignore", facade.InterruptedWarning)
    result = fitting.extend_folder(folder, **settings)
    _show(result, folder, report, f"`citezoo extend {shlex.quote(folder)}`")


def given_options(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave, with the priors read from their file. The library has the defaults."""
    from citezoo.models.priors import read_priors

    given = {name: value for name, value in options.items() if value is not None}
    if "priors" in given:
        given["priors"] = read_priors(given["priors"])
    return given


def _show(result: "Fit", folder: str, report: bool, resumer: str) -> None:
    if not result.finished:
        click.echo(
            f"Stopped after {result.run.sweeps:,} sweeps, which are saved. {resumer} resumes.", err=True
        )
        raise click.exceptions.Exit(INTERRUPTED)
    click.echo(result.describe(topics=None))
    click.echo()
    announce(result, folder, page=report)
