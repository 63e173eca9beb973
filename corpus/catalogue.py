"""Resolve a reference to a row: by id, then DOI, then title, or first author and year."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from citezoo.corpus import values
from citezoo.corpus.document import Document, Reference
from citezoo.corpus.names import fold, split_name

AUTHOR_YEAR = re.compile(r"([^\d()]{2,100}?)[\s,(]+([12]\d{3})[a-z]?\)?\.?")
COAUTHORS = re.compile(r"\s(?:and|&|et al)\b|\s&\s")
TITLE_OPENING = 20  # A title is sought inside a longer reference only if it has so many letters.
CLAUSE_START = re.compile(r"(?<=[.,:)\"“])")


class Catalogue:
    """The documents that can be cited. `find` returns every row that fits: more than one is ambiguous."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self.rows = {document.id: row for row, document in enumerate(documents)}

    def find(self, reference: Reference) -> list[int]:
        for key in reference.ids:
            if key in self.rows:
                return [self.rows[key]]
        dois = [doi for doi in map(values.doi, reference.ids) if doi]
        for key in (*reference.ids, *dois):
            if key in self._aliases:
                return self._aliases[key]
        rows = self._by_title(reference) if reference.title else self._by_author(reference)
        # Another DOI means another work, however alike the two look.
        return [row for row in rows if not (dois and self.documents[row].doi)]

    def parse(self, written: str) -> Iterator[Reference]:
        """Read an entry of `cites`: an id, a DOI, a title, "Collins 1999", or ids with commas between."""
        if written in self.rows:
            yield Reference((written,))
        elif (parts := self._listed_ids(written)) is not None:
            yield from (Reference((part,)) for part in parts)
        elif short := AUTHOR_YEAR.fullmatch(written):
            if fold(written) in self._titles:
                yield Reference((written,), title=written)
            else:
                yield Reference((written,), author=COAUTHORS.split(short[1])[0], year=int(short[2]))
        else:
            yield Reference((written, written.removesuffix(".0")), title=written if " " in written else None)

    def _listed_ids(self, written: str) -> list[str] | None:
        if fold(written) in self._titles:
            return None
        for separator in (",", None):
            parts = [part.strip() for part in written.strip("[]{}").split(separator) if part.strip()]
            known = [part in self.rows or bool(values.doi(part)) for part in parts]
            # Prose may hold a word that happens to be an id, so beside an unknown part each needs a digit.
            id_like = all(" " not in part and (separator or re.search(r"\d", part)) for part in parts)
            if len(parts) > 1 and any(known) and (id_like or all(part in self.rows for part in parts)):
                return parts
        return None

    def _by_title(self, reference: Reference) -> list[int]:
        written = reference.title or ""
        rows = self._titles.get(fold(written)) or self._titles_within(written)
        if len(fold(written)) < TITLE_OPENING or len(rows) > 1:  # Many works are called "Introduction".
            rows = [row for row in rows if self._agrees(reference, self.documents[row])]
        return rows

    def _titles_within(self, written: str) -> list[int]:
        """The rows whose title fills whole clauses of a formatted reference."""
        clauses = [fold(clause) for clause in CLAUSE_START.split(written[:2000].replace("(", ",("))]
        found = []
        for first in range(len(clauses)):
            for last in range(first + 1, min(first + 6, len(clauses)) + 1):
                if len(title := "".join(clauses[first:last])) >= TITLE_OPENING and title in self._titles:
                    found.append(title)
        return self._titles[max(found, key=len)] if found else []

    def _by_author(self, reference: Reference) -> list[int]:
        if not (reference.author and reference.year):
            return []
        rows = self._first_authors.get((split_name(reference.author)[0], reference.year), [])
        return [row for row in rows if self._agrees(reference, self.documents[row])]

    @staticmethod
    def _agrees(reference: Reference, document: Document) -> bool:
        """Whether nothing that both sides state differs."""
        said = (reference.year, reference.volume, reference.page, *split_name(reference.author or ""))
        first_author = document.authors[0] if document.authors else ""
        known = (document.year, document.volume, document.page, *split_name(first_author))
        return all(a == b for a, b in zip(said, known, strict=True) if a and b)

    @cached_property
    def _aliases(self) -> dict[str, list[int]]:
        return _index({*each.aliases, each.doi, values.doi(each.id)} for each in self.documents)

    @cached_property
    def _titles(self) -> dict[str, list[int]]:
        return _index([fold(each.title or "")] for each in self.documents)

    @cached_property
    def _first_authors(self) -> dict[tuple[str, int], list[int]]:
        return _index(
            [(split_name(name)[0], each.year) for name in each.authors[:1]] for each in self.documents
        )


def _index(keys_of_rows: Iterable[Iterable]) -> dict:
    rows = defaultdict(list)
    for row, keys in enumerate(keys_of_rows):
        for key in filter(None, keys):
            rows[key].append(row)
    return dict(rows)
