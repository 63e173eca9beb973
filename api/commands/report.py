"""`citezoo report`."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from citezoo.facade import Fit

PAGE = "report.html"


@click.command()
@click.argument("folder", metavar="DIR")
@click.option(
    "--format", "form", type=click.Choice(["html", "text", "json"]), default="html", show_default=True
)
@click.option("--out", metavar="FILE", help=f"Where to write the page.  [default: DIR/{PAGE}]")
def report(folder: str, form: str, out: str | None) -> None:
    """Say whether the fit in DIR has converged, and what to do next.

    html also writes the page, text prints only the verdict, and json prints all the page's figures.
    """
    if out and form != "html":
        raise click.UsageError(f"--out names the page, and --format {form} writes none.")

    from citezoo.evaluation.findings import Findings
    from citezoo.facade import Fit

    fit = Fit.load(folder)
    if form == "json":
        click.echo(
            json.dumps(Findings(fit.posterior).to_dict(), indent=2, default=lambda array: array.tolist())
        )
    else:
        announce(fit, folder, page=form == "html", out=out)


def announce(fit: "Fit", folder: str, page: bool, out: str | None = None) -> None:
    """Print the verdict with the command that follows from it, and write the page if it is wanted."""
    path = Path(out or Path(folder) / PAGE).expanduser()
    diagnosis = fit.report(path).diagnosis if page else fit.diagnose()
    click.echo(diagnosis.describe(diagnosis.command(shlex.quote(folder))))
    if page:
        click.echo(f"\nThe report is {path}")
