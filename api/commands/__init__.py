"""The command line, one module a command. Heavy imports wait until a command runs."""

import atexit
import gc
from typing import Any

import click

from citezoo.commands.evaluate import choose, evaluate
from citezoo.commands.fit import extend, fit
from citezoo.commands.inspect import inspect
from citezoo.commands.models import models
from citezoo.commands.recommend import recommend
from citezoo.commands.report import report


class Commands(click.Group):
    """Shows a mistake in the input as one line, where Python would show a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except OSError as error:
            plain = f"{error.strerror}: {error.filename!r}" if error.filename else str(error)
            raise click.ClickException(plain) from error
        except (ValueError, MemoryError) as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=Commands,
    commands=[inspect, fit, extend, report, recommend, evaluate, choose, models],
    epilog="To begin: citezoo fit scipy --out run",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="citezoo")
def main() -> None:
    """Topic models for documents that cite or link to each other."""
    # Searching the libraries' many objects for cycles, at import and at exit, would take seconds.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
