"""Resolve a reference to a row: by id, then DOI, then title, or first author and year."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain

from citezoo.corpus import values
from citezoo.corpus.document import Document, Reference
from citezoo.corpus.names import fold, split_name
from citezoo.corpus.references import parse_reference

AUTHOR_YEAR = re.compile(r"([^\d()]{2,100}?)[\s,(]+([12]\d{3})[a-z]?\)?\.?")
COAUTHORS = re.compile(r"\s(?:and|&|et al)\b|\s&\s")
TITLE_OPENING = 20  # A shorter title identifies a work only together with its author or year.
CLAUSE_START = re.compile(r"(?<=[.,:;?!)\"“])")
SPELLED_ID = re.compile(r"0*(\d+?)(?:\.0)?|(?:https?://openalex\.org/)?(W\d+)")


class Catalogue:
    """The documents that can be cited. `find` returns every row that fits: more than one is ambiguous."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self.rows = {document.id: row for row, document in enumerate(documents)}

    def find(self, reference: Reference) -> list[int]:
        if rows := self._by_id(reference.ids):
            return rows
        rows = self._by_title(reference) or self._by_author(reference)
        # Another DOI means another work, however alike the two look.
        has_doi = bool(rows) and any(map(values.doi, reference.ids))
        return [row for row in rows if not (has_doi and self.documents[row].doi)]

    def parse(self, written: str) -> Iterator[Reference]:
        """Read an entry of `cites`: an id or several, a DOI, a title, "Collins 1999" or a whole reference."""
        if written in self.rows:
            yield Reference((written,))
        elif fold(written) in self._titles and not SPELLED_ID.fullmatch(written):
            yield Reference((written,), title=written)
        elif (parts := self._listed_ids(written)) is not None:
            yield from (Reference((part,)) for part in parts)
        elif (
            (short := AUTHOR_YEAR.fullmatch(written))
            and len(written.split()) <= 7
            and not self._titles_within(written)
        ):
            yield Reference((written,), author=COAUTHORS.split(short[1])[0], year=int(short[2]))
        else:
            yield parse_reference(written) if " " in written else Reference((written, written.strip("[]{}@")))

    def _by_id(self, keys: Sequence[str]) -> list[int]:
        for key in keys:
            if key in self.rows:
                return [self.rows[key]]
        for alias in chain(keys, map(_plain_id, keys)):
            if alias in self._aliases:
                return self._aliases[alias]
        return []

    def _listed_ids(self, written: str) -> list[str] | None:
        for separator in (",", None):
            parts = [bare for part in written.strip("[]{}").split(separator) if (bare := part.strip(" []@"))]
            # Prose may hold a word that happens to be an id, so beside an unknown part each needs a digit.
            id_like = all(" " not in part and (separator or re.search(r"\d", part)) for part in parts)
            if len(parts) > 1 and all(part in self.rows for part in parts):
                return parts
            if len(parts) > 1 and id_like and any(self._by_id([part]) or values.doi(part) for part in parts):
                return parts
        return None

    def _by_title(self, reference: Reference) -> list[int]:
        written = reference.title or ""
        rows = self._titles.get(fold(written)) or self._titles_within(written)
        if len(fold(written)) < TITLE_OPENING or len(rows) > 1:  # Many works are called "Introduction".
            return [row for row in rows if _agrees(reference, self.documents[row])]
        return [row for row in rows if not _is_namesake(reference, self.documents[row])]

    def _titles_within(self, written: str) -> list[int]:
        """The rows whose title fills whole clauses of a formatted reference."""
        found = [
            title for title in _clause_runs(written) if len(title) >= TITLE_OPENING and title in self._titles
        ]
        return self._titles[max(found, key=len)] if found else []

    def _by_author(self, reference: Reference) -> list[int]:
        if not (reference.author and reference.year):
            return []
        rows = self._first_authors.get((split_name(reference.author)[0], reference.year), [])
        return [row for row in rows if _is_cited_by_author(reference, self.documents[row])]

    @cached_property
    def _aliases(self) -> dict[str, list[int]]:
        return _index({*each.aliases, each.doi, _plain_id(each.id or "")} for each in self.documents)

    @cached_property
    def _titles(self) -> dict[str, list[int]]:
        return _index([fold(each.title or "")] for each in self.documents)

    @cached_property
    def _first_authors(self) -> dict[tuple[str, int], list[int]]:
        return _index(
            [(split_name(name)[0], each.year) for name in each.authors[:1]] for each in self.documents
        )


def _plain_id(key: str) -> str | None:
    """An id as no tool has respelled it: a DOI without its URL, or a number that may have lost its zeros."""
    spelled = SPELLED_ID.fullmatch(key)
    return f"plain:{spelled[1] or spelled[2]}" if spelled else values.doi(key) if "10." in key else None


def _clause_runs(written: str) -> list[str]:
    """Each run of up to six clauses, folded."""
    clauses = [fold(clause) for clause in CLAUSE_START.split(written[:2000].replace("(", ",("))]
    return [run for first in range(len(clauses)) for run in accumulate(clauses[first : first + 6])]


def _agrees(reference: Reference, document: Document) -> bool:
    """Whether nothing that both sides state differs."""
    said = (reference.year, reference.volume, reference.page, *split_name(reference.author or ""))
    first_author = document.authors[0] if document.authors else ""
    known = (document.year, document.volume, document.page, *split_name(first_author))
    return all(str(a).lower() == str(b).lower() for a, b in zip(said, known, strict=True) if a and b)


def _is_namesake(reference: Reference, document: Document) -> bool:
    """Whether a work with the same title is by others and from other years. Either alone may be a slip."""
    if not (reference.year and document.year and reference.author and document.authors):
        return False
    said = fold(f"{reference.author} {reference.title}")
    return abs(reference.year - document.year) > 1 and split_name(document.authors[0])[0] not in said


def _is_cited_by_author(reference: Reference, document: Document) -> bool:
    """An author may have written several works in a year, and only one of them need be in the corpus."""
    if not _agrees(reference, document):
        return False
    if reference.page and document.page:
        return True
    if reference.title and document.title:
        return fold(document.title) in _clause_runs(reference.title)
    letters = iter(fold(document.venue or reference.venue or ""))
    return all(letter in letters for letter in fold(reference.venue or ""))  # As an abbreviation does.


def _index(keys_of_rows: Iterable[Iterable]) -> dict:
    rows = defaultdict(list)
    for row, keys in enumerate(keys_of_rows):
        for key in filter(None, keys):
            rows[key].append(row)
    return dict(rows)
