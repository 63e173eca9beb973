"""Recommendations as JSON Lines, CSV and BibTeX. Whatever a title holds stays text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from citezoo.corpus import Corpus
from citezoo.prediction.answers import Answer, Ranking

FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
NOT_IN_KEY = re.compile(r"[^A-Za-z0-9_:./+-]+")
TEX = {"\\": "textbackslash", "{": "textbraceleft", "}": "textbraceright", "~": "textasciitilde"}
TEX_ESCAPES = str.maketrans(
    {sign: f"\\{name}{{}}" for sign, name in (TEX | {"^": "textasciicircum"}).items()}
    | {sign: f"\\{sign}" for sign in "&%$#_"}
)


def as_line(answer: Answer, corpus: Corpus, details: bool = False) -> dict[str, Any]:
    """A query's line of JSON Lines."""

    def lists(ranking: Ranking) -> dict[str, list]:
        columns = {"ids": corpus.ids} | ({"titles": corpus.titles, "years": corpus.years} if details else {})
        found = {name: [column[row] for row in ranking.rows] for name, column in columns.items()}
        return found | {"scores": _short(ranking)} | ({"reasons": ranking.reasons} if details else {})

    line: dict[str, Any] = {"query": answer.query.id, **lists(answer.ranking)}
    if len(answer.spots) > 1:
        line["spots"] = [{"context": spot.context, **lists(spot)} for spot in answer.spots]
    return line | ({"message": answer.message} if answer.message else {})


def as_records(answer: Answer, number: int, corpus: Corpus) -> Iterator[dict[str, Any]]:
    """A record for each recommended document. A query with no id goes by its `number` in the batch."""
    for spot, ranking in enumerate(answer.spots or [answer.ranking], 1):
        found = zip(ranking.rows, _short(ranking), ranking.reasons, strict=True)
        for rank, (row, score, reason) in enumerate(found, 1):
            yield {
                "query": answer.query.id or str(number),
                "spot": spot if answer.spots else None,
                "rank": rank,
                "id": corpus.ids[row],
                "title": corpus.titles[row],
                "year": corpus.years[row],
                "score": score,
                "reason": reason,
                "authors": "; ".join(corpus.authors[row]) or None,
                "venue": corpus.venues[row],
                "doi": corpus.dois[row],
                "context": ranking.context,
            }


def _short(ranking: Ranking) -> list[float]:
    """Scores with no more digits than they have."""
    return [float(str(score)) for score in ranking.scores]


def as_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    return f"'{value}" if isinstance(value, str) and FORMULA_START.match(value) else value


def as_bibtex(records: Iterable[Mapping[str, Any]]) -> str:
    """One entry for each distinct document, with its id as the key as far as BibTeX allows."""
    entries: dict[str, str] = {}
    for id, record in {record["id"]: record for record in records}.items():
        key = stem = NOT_IN_KEY.sub("-", id)
        # BibTeX does not tell keys apart by case.
        while key.lower() in entries:
            key = f"{stem}-{len(entries)}" if key == stem else f"{key}+"
        entries[key.lower()] = _entry(key, record)
    return "\n".join(entries.values())


def _entry(key: str, record: Mapping[str, Any]) -> str:
    names = [_tex(name) for name in (record.get("authors") or "").split("; ") if name]
    # Braces keep a name in one piece that BibTeX would split or refuse.
    whole = [f"{{{name}}}" if " and " in name.lower() or name.count(",") > 2 else name for name in names]
    fields = {
        "title": f"{{{_tex(record.get('title') or record['id'])}}}",
        "author": " and ".join(whole),
        "year": record.get("year"),
        "howpublished": _tex(record.get("venue") or ""),
        "doi": re.sub(r"[{}\\\s]", "", record.get("doi") or ""),
    }
    lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
    return f"@misc{{{key},\n{''.join(lines)}}}\n"


def _tex(text: str) -> str:
    return " ".join(text.split()).translate(TEX_ESCAPES)
