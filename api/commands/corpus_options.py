"""The CORPUS argument and the options that say how to read it, for every command that takes a corpus."""

from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from citezoo.corpus import Corpus

LoadCorpus = Callable[[], "Corpus"]


class AtLeast(click.ParamType):
    """A whole number that the help shows as N, without the notation of click's own ranges."""

    name = "n"

    def __init__(self, lowest: int) -> None:
        self.range = click.IntRange(min=lowest)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        return self.range.convert(click.INT.convert(value, param, ctx), param, ctx)


COUNT = AtLeast(1)
FLAG = {"is_flag": True, "default": None}
# Only the options that are given reach `citezoo.load`, so the defaults live there alone.
OPTIONS: dict[str, dict[str, Any]] = {
    "--corpus-format": {
        "metavar": "NAME",
        "help": "The reader, such as table or jats, if the files do not tell.",
    },
    "--links": {"metavar": "FILE", "help": "A separate edge list, with columns citing and cited."},
    "--column": {
        "metavar": "FIELD=NAME",
        "multiple": True,
        "help": "The column that holds a field, as in text=Summary. Repeat it for each field.",
    },
    "--sheet": {"metavar": "NAME", "help": "The sheet of a workbook that holds the documents."},
    "--encoding": {"metavar": "NAME", "help": "The files' encoding, such as cp1252.  [default: UTF-8]"},
    "--radius": {
        "type": AtLeast(0),
        "help": "Context tokens on each side of a mention.  [default: 10]",
    },
    "--stop-words": {"metavar": "english|none|FILE", "help": "The words to drop.  [default: english]"},
    "--stem": {**FLAG, "help": "Apply Porter's stemmer."},
    "--min-documents": {"type": COUNT, "help": "Keep a word only if so many documents have it."},
    "--max-share": {"type": float, "help": "Drop a word that is in more than this share of the documents."},
    "--max-words": {"type": COUNT, "help": "Keep at most so many words, those in the most documents."},
    "--memory-map": {**FLAG, "help": "Leave a saved corpus's tokens on the disk, for the sharded engine."},
    "--keep-references": {
        **FLAG,
        "help": "Leave reference lists in the text, where they give the links away.",
    },
}


def corpus_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add CORPUS and the reading options to a command, which gets the one keyword `load_corpus`."""

    @wraps(command)
    def with_loader(*args: Any, corpus: str, **options: Any) -> Any:
        reading = {name: options.pop(name) for name in (flag[2:].replace("-", "_") for flag in OPTIONS)}
        return command(*args, load_corpus=partial(_load, corpus, **reading), **options)

    for flag, settings in reversed(OPTIONS.items()):
        click.option(flag, **settings)(with_loader)
    return click.argument("corpus")(with_loader)


def _load(source: str, corpus_format: str | None, column: tuple[str, ...], **options: Any) -> "Corpus":
    if not all("=" in choice for choice in column):
        raise click.BadParameter("write FIELD=NAME, as in text=Summary", param_hint="--column")
    options["columns"] = dict(choice.split("=", 1) for choice in column) or None
    if options["stop_words"] not in (None, "english", "none"):
        if not (words := Path(options["stop_words"])).is_file():
            raise click.BadParameter("give english, none, or a file of words", param_hint="--stop-words")
        options["stop_words"] = words.read_text("utf-8-sig").split()

    from citezoo.corpus import load

    return load(
        source, format=corpus_format, **{name: each for name, each in options.items() if each is not None}
    )
