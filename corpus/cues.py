"""Decide which of a document's known links a plain-text citation points to."""

from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import lru_cache

from citezoo.corpus.document import Document
from citezoo.corpus.names import fold, split_name
from citezoo.corpus.plain_citations import Cue

SHINGLE = 5
SAME_TITLE = 0.7
SAME_NAME = 0.8
SHORTEST_MISREAD = 6


def match_cue(cue: Cue, known: Mapping[int, Document]) -> int | None:
    """The row that fits best, or None if none fits or two fit equally well."""
    score = _score_author_year if cue.names else _score_entry
    ranked = sorted(((score(cue, document), row) for row, document in known.items()), reverse=True)
    if ranked[0][0] <= 0 or (len(ranked) > 1 and ranked[1][0] == ranked[0][0]):
        return None
    return ranked[0][1]


def _score_author_year(cue: Cue, document: Document) -> float:
    if cue.year != document.year or not document.authors:
        return 0
    surnames = [split_name(author)[0] for author in document.authors]
    # The names may open with a stray word, but "Och and Ney" is never a paper by Ney.
    starts = range(max(len(cue.names) - 1, 1))
    names = next((cue.names[at:] for at in starts if _is_author(cue.names[at], document.authors[0])), None)
    if not names:
        return 0
    if (
        len(names) > 1
        and len(surnames) > 1
        and not any(_is_author(names[1], a) for a in document.authors[1:])
    ):
        return 0
    score = 2.0 if (len(surnames) > 2 if cue.et_al else len(surnames) == len(names)) else 1.0
    if cue.entry and document.title:
        share = _title_share(document.title, cue.entry)
        return score + 2 * share if share > SAME_TITLE / 2 else 0
    return score


def _score_entry(cue: Cue, document: Document) -> float:
    has_author = bool(document.authors) and split_name(document.authors[0])[0] in cue.entry
    has_year = str(document.year) in cue.entry
    if not document.title:
        return 0.5 * (has_author and has_year)
    share = _title_share(document.title, cue.entry)
    if share < SAME_TITLE or not (has_author or has_year or share == 1):
        return 0
    return share + has_author + has_year + len(document.title) / 1000


@lru_cache(maxsize=1 << 16)
def _is_author(name: str, author: str) -> bool:
    """Whether a written name is this author's surname, or a part of a double one, or a bad scan of it."""
    surname = split_name(author)[0]
    family = author.partition(",")[0] if "," in author else surname
    if name in (surname, fold(family), *map(fold, family.replace("-", " ").split())):
        return True
    # Short names that differ in a letter, as Huang and Zhang do, belong to different people.
    if min(len(name), len(surname)) < SHORTEST_MISREAD:
        return False
    is_misread = name[0] == surname[0] and SequenceMatcher(None, name, surname).ratio() >= SAME_NAME
    return is_misread or name.endswith(surname)


def _title_share(title: str, entry: str) -> float:
    """How much of a title stands in a folded entry. Short runs of letters survive a bad scan."""
    shingles = _shingles(title)
    return sum(map(entry.__contains__, shingles)) / len(shingles)


@lru_cache(maxsize=1 << 12)
def _shingles(title: str) -> list[str]:
    folded = fold(title) or title
    return [folded[at : at + SHINGLE] for at in range(0, max(len(folded) - SHINGLE + 1, 1), 2)]
