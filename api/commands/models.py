"""`citezoo models`: the zoo."""

import json
from pathlib import Path
from textwrap import fill
from typing import Any

import click

WIDTH = 100


@click.command()
@click.argument("name", required=False)
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option(
    "--plate",
    metavar="FILE",
    help="Also draw the model's plate diagram as .svg, .png or .pdf. It needs Graphviz.",
)
def models(name: str | None, form: str, plate: str | None) -> None:
    """List the models, or tell all about the one called NAME."""
    from citezoo.evaluation.zoo import describe, plate_text
    from citezoo.models import MODELS

    if plate and not name:
        raise click.UsageError("--plate needs the NAME of a model.")
    entries = [describe(each) for each in ([name] if name else MODELS)]
    if name and plate:
        _draw(name, Path(plate))
    if form == "json":
        click.echo(json.dumps(entries[0] if name else entries, indent=2, ensure_ascii=False))
    else:
        click.echo(f"{_details(entries[0])}\n\n{plate_text(name)}" if name else _overview(entries))


def _overview(entries: list[dict[str, Any]]) -> str:
    lines = []
    for entry in entries:
        facts = [entry["paper"], f"needs {_needs(entry)}", f"engines: {', '.join(entry['engines'])}"]
        lines += [f"{entry['name']:20}{entry['summary']}", f"{'':20}{'; '.join(facts)}"]
    return "\n".join(
        [*lines, "", "`citezoo models NAME` gives a model's story, diagram, options and departures."]
    )


def _details(entry: dict[str, Any]) -> str:
    facts = {
        "needs": _needs(entry),
        "engines": ", ".join(entry["engines"]) + " (the first is the default)" * (len(entry["engines"]) > 1),
        "citations": "ranked by its own link probability"
        if entry["predicts_links"]
        else "not predicted by the story",
        "options": ", ".join(f"{option}={default}" for option, default in entry["options"].items()) or "none",
        "departures": " ".join(entry["departures"]),
    }
    rows = [
        fill(text, WIDTH, initial_indent=f"{fact:12}", subsequent_indent=" " * 12)
        for fact, text in facts.items()
    ]
    story = fill(f"{entry['summary']} {entry['story']}", WIDTH)
    return "\n".join([f"{entry['name']} ({entry['paper']})", "", story, "", *rows])


def _needs(entry: dict[str, Any]) -> str:
    return ", ".join(["words", *entry["needs"]])


def _draw(name: str, path: Path) -> None:
    import graphviz

    from citezoo.evaluation.zoo import plate_diagram

    if path.suffix not in (".svg", ".png", ".pdf"):
        raise ValueError(f"--plate writes .svg, .png or .pdf, not {path.name!r}.")
    try:
        path.write_bytes(plate_diagram(name).pipe(format=path.suffix[1:]))
    except graphviz.ExecutableNotFound:
        raise OSError("--plate needs Graphviz's program `dot`, which is not installed.") from None
