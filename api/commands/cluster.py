"""The options of every command whose work can be spread over a Dask cluster."""

from typing import Any

import click


def _connect(ctx: click.Context, _: click.Parameter, address: str | None) -> Any:
    if address is None:
        return None
    try:
        from distributed import Client
    except ImportError:
        raise click.UsageError("--scheduler needs Dask: install citezoo[dask].") from None
    return ctx.with_resource(Client(address, set_as_default=False))


scheduler_option = click.option(
    "--scheduler",
    "client",
    metavar="ADDRESS",
    callback=_connect,
    help="A Dask scheduler whose workers do the work, with the same results.",
)
scratch_option = click.option(
    "--scratch",
    metavar="DIR",
    help="For --engine sharded: a folder that all workers share.  [default: a temporary one]",
)
