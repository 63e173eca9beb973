"""Recommendations as a table."""

import json
from collections.abc import Iterable
from html import escape
from typing import Any

import pandas as pd

from citezoo.corpus import Corpus
from citezoo.corpus.files import StrPath, atomic_write
from citezoo.prediction.answers import Answer
from citezoo.prediction.export import as_bibtex, as_cell, as_records

COLUMNS = ["query", "spot", "rank", "id", "title", "year", "score", "reason"]
WHERE_KNOWN = ["authors", "venue", "doi", "context"]


class Recommendations(pd.DataFrame):
    """A DataFrame with a recommended document a row. It stays one when it is filtered or sorted.

    `attrs["notes"]` says which features were off, and why a query got no rows.
    """

    @property
    def _constructor(self) -> type["Recommendations"]:
        return Recommendations

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *self.attrs.get("notes", ())])

    def _repr_html_(self) -> str:
        with pd.option_context("display.max_colwidth", None):
            table = super()._repr_html_() or ""
        return table + "".join(f"<p>{escape(note)}</p>" for note in self.attrs.get("notes", ()))

    def to_csv(self, path_or_buf: Any = None, **options: Any) -> Any:
        """As pandas writes it, but without the index, and with no text that a spreadsheet would run."""
        cells = pd.DataFrame(self).astype(object).map(as_cell).astype(self.select_dtypes("number").dtypes)
        return cells.to_csv(path_or_buf, **{"index": False} | options)

    def to_jsonl(self, path: StrPath | None = None) -> str | None:
        """JSON Lines, a row a line. Without a path the text is returned."""
        return _deliver("".join(f"{json.dumps(record)}\n" for record in self._records()), path)

    def to_bibtex(self, path: StrPath | None = None) -> str | None:
        """A BibTeX entry for each distinct document. Without a path the text is returned."""
        return _deliver(as_bibtex(self._records()), path)

    def _records(self) -> list[dict[str, Any]]:
        return self.astype(object).where(self.notna(), None).to_dict("records")


def tabulate(answers: Iterable[Answer], corpus: Corpus, is_batch: bool = True) -> Recommendations:
    records = [each for number, found in enumerate(answers, 1) for each in as_records(found, number, corpus)]
    table = Recommendations(records, columns=COLUMNS + WHERE_KNOWN)
    table = table.astype({"spot": "Int64", "rank": int, "year": "Int64", "score": float})
    unused = [name for name in ["spot", *WHERE_KNOWN] if table[name].isna().all()]
    return table.drop(columns=unused if is_batch else ["query", *unused])


def _deliver(text: str, path: StrPath | None) -> str | None:
    if path is None:
        return text
    with atomic_write(path) as draft:
        draft.write_text(text, "utf-8")
    return None
