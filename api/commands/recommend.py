"""`citezoo recommend`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from citezoo.commands.corpus_options import COUNT

if TYPE_CHECKING:
    from citezoo.corpus import Corpus
    from citezoo.prediction.answers import Answer

TOP_FOR_READING, TOP_IN_BATCH = 10, 50
CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("file", metavar="[DRAFT]", required=False)
@click.option("--queries", metavar="FILE", help="A batch, as JSON Lines in the corpus's own format.")
@click.option("--text", help="A draft's text. Write [@?] where a citation is wanted.")
@click.option("--id", help="A document of the corpus: what is it missing?")
@click.option("--title", help="The draft's title.")
@click.option("--author", "authors", metavar="NAME", multiple=True, help="Repeat it for each author.")
@click.option("--year", type=int, help="The draft's year.")
@click.option("--venue", help="The draft's journal or conference.")
@click.option("--cites", metavar="ID", multiple=True, help="A known reference. Repeat it for each.")
@click.option(
    "--top", type=COUNT, help=f"How many.  [default: {TOP_FOR_READING}, or {TOP_IN_BATCH} with --queries]"
)
@click.option("--ranker", default="default", help="Another one, such as logit-expanded, model or tfidf.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "jsonl", "csv", "bibtex"]),
    help="[default: text, or jsonl with --queries]",
)
@click.option("--details", is_flag=True, help="Add titles, years and reasons to jsonl.")
def recommend(
    folder: str,
    queries: str | None,
    top: int | None,
    ranker: str,
    form: str | None,
    details: bool,
    **fields: Any,
) -> None:
    """Recommend citations from the fit in DIR.

    Ask with DRAFT (a text, Markdown, LaTeX, reST, HTML, TEI or JATS file), --text, --id or --queries.
    The first use trains the ranker and saves it in DIR.
    """
    fields = {name: value for name, value in fields.items() if value not in (None, ())}
    if not (queries or fields):
        raise click.UsageError("Give a DRAFT file, --text, --id or --queries.")

    from citezoo.facade import Fit
    from citezoo.prediction.answers import answer
    from citezoo.prediction.asking import encode_all
    from citezoo.prediction.recommender import all_notes, complaints

    fit = Fit.load(folder)
    chosen = fit.ranker(ranker)
    asked = encode_all(fit.corpus, Path(queries) if queries else None, fields)
    form = form or ("jsonl" if queries else "text")
    top = top or (TOP_IN_BATCH if queries else TOP_FOR_READING)

    def answers() -> Iterator["Answer"]:
        for number, query in enumerate(asked, 1):
            found = answer(chosen, query, top, with_reasons=details or form in ("text", "csv"))
            for line in complaints(found, number):
                click.echo(_printable(line), err=True)
            yield found

    _write(answers(), fit.corpus, form, details, is_batch=len(asked) != 1 or bool(queries))
    for note in all_notes(chosen, asked):
        click.echo(f"Note: {note}", err=True)


def _write(answers: Iterator["Answer"], corpus: "Corpus", form: str, details: bool, is_batch: bool) -> None:
    from citezoo.prediction.export import as_line, as_records

    if form == "jsonl":
        for found in answers:
            click.echo(json.dumps(as_line(found, corpus, details)))
    elif form == "text":
        for number, found in enumerate(answers, 1):
            for record in as_records(found, number, corpus):
                click.echo("\n".join(map(_printable, _lines(record, is_batch))))
    else:
        from citezoo.prediction.table import tabulate

        table = tabulate(answers, corpus, is_batch)
        click.echo(table.to_csv(lineterminator="\n") if form == "csv" else table.to_bibtex(), nl=False)


def _lines(record: dict[str, Any], is_batch: bool) -> Iterator[str]:
    if record["rank"] == 1:
        if is_batch and record["spot"] in (None, 1):
            yield f"Query {record['query']}"
        if record["spot"]:
            yield f"Spot {record['spot']}: … {record['context']} …"
    about = [record["id"], record["title"], record["year"] and f"({record['year']})"]
    yield f"{record['rank']:>3}. {record['score']:<8.3g} {'  '.join(filter(None, about))}"
    if record["reason"]:
        yield f"{'':14}{record['reason']}"


def _printable(line: str) -> str:
    """A title must not steer the terminal."""
    return CONTROL_CHARACTERS.sub(" ", line)
