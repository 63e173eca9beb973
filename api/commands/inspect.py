"""`citezoo inspect`: what a corpus holds, and what was left out."""

import json
from pathlib import Path

import click

from citezoo.commands.corpus_options import LoadCorpus, corpus_options


@click.command()
@corpus_options
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option(
    "--save",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also save the corpus, which then reopens quickly as a CORPUS.",
)
def inspect(load_corpus: LoadCorpus, form: str, save: Path | None) -> None:
    """Count what CORPUS holds, and what was left out and why.

    CORPUS is a file, a folder, an archive, or one of the names scipy, cora, citeseer and peps.
    """
    from citezoo.corpus.storage import is_saved_corpus

    if save and save.is_file() and save.stat().st_size and not is_saved_corpus(save):
        raise click.ClickException(f"{save} exists and is not a saved corpus: choose another name for --save")
    corpus = load_corpus()
    if save:
        corpus.save(save)
    click.echo(json.dumps(corpus.summary(), indent=2) if form == "json" else repr(corpus))
