"""Find "Collins (1999)", "(Och and Ney, 2003a; Koehn et al., 2007)" and "[3, 5-7]" in plain text.

Every citation is cut, whether or not it leads to a known link. So the tokens of a document say nothing
about which links the corpus holds, and hiding a link needs no second reading.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile

import regex

from citezoo.corpus.document import Piece
from citezoo.corpus.names import fold
from citezoo.corpus.recipe import ENGLISH
from citezoo.corpus.reference_list import numbered_entries


@dataclass(frozen=True, slots=True)
class Cue:
    """A citation in plain text, which may point to one of the document's known links."""

    names: tuple[str, ...] = ()
    """The folded surnames as written. The first may be a stray word, as in "Recently, Och and Ney"."""
    et_al: bool = False
    year: int | None = None
    letter: str = ""
    entry: str = ""
    """Its folded entry in the reference list, for a number or a year with a letter."""


Span = tuple[int, int, list[Cue]]

YEAR = r"(?:19|20)\d\d"
YEARS = re.compile(rf"{YEAR}(?![\d])(?: ?[a-h]\b)?(?:\s?[,;/&]\s?(?:{YEAR}[a-h]?|[a-h](?=[,;)\]]))(?!\w))*")
SHORT_YEAR = re.compile(r"[6-9]\d[a-h]?(?=[\];,)])")
EACH_YEAR = re.compile(r"(\d+)? ?([a-h]?)")
ACCENT = r"[´¨˜ˆˇ¸`˘˚˝~\"] ?"
NAME = (
    r"(?:\b(?:[Vv]an|[Vv]on|[Dd]e[rnl]?|[Dd][iua]|[Ll][ea]|ten|ter|[dl]['’]) ?){0,2}"
    rf"(?<![\p{{L}}])\p{{Lu}}(?:[\p{{L}}\p{{M}}]|{ACCENT}|['’](?=\p{{Lu}})|-\s?(?=\p{{L}})){{1,30}}"
)
# Matched backwards from the year.
AUTHORS = regex.compile(
    rf"(?r)(?:(?:(?P<name>{NAME}),\s){{0,4}}(?P<name>{NAME}),?\s{{0,2}}(?:\band\b|&)\s{{0,2}})?(?P<name>{NAME})"
    r"(?P<et_al>,?\s{0,2}(?:[ec][tl]\.?\s{0,2}\.?a[l1Iit]l?\b|et\.|and\s(?:colleagues|others))\s?\.?)?(?:['’]s?)?"
    r"(?P<gap>[\s,.]{0,3}(?P<open>[(\[]\s?)?['’]?)"
)
CLOSES = re.compile(r"\s?(?:[)\];]|[,:][^()\[\]]{0,80}[)\];(])")
CLOSING_BRACKET = re.compile(r"(?:[,:]\s?(?:pp?\.|pages?)?\s?[\d–-]+)?\s?[)\]]")
NUMBERS = re.compile(r"\[ ?(\d{1,3}(?: ?[,;–—-] ?\d{1,3})*) ?(?:, ?(?:pp?|[Cc]h|[Ss]ec)[^\[\]]{1,15})?\]")
RANGE = re.compile(r"(\d+)(?: ?[–—-] ?(\d+))?")
MONTHS = "january february march april june july august september october november december"
OPENERS = "spring summer fall autumn winter table figure section recently following similarly finally"
ALSO_SURNAMES = {"he", "do", "an", "so", "may", "go", "you", "her", "more", "still", "don", "won"}
NOT_NAMES = (ENGLISH - ALSO_SURNAMES).union(MONTHS.split(), OPENERS.split())
LONGEST_RANGE = 50
REACH = 120


class Finder:
    """Finds the citations of one document, whose reference list says what "[3]" and "2003a" stand for."""

    def __init__(self, reference_list: str) -> None:
        self.numbered = {number: fold(entry) for number, entry in numbered_entries(reference_list).items()}
        self.lettered = _lettered_entries(reference_list)

    def spans(self, text: str) -> list[Span]:
        """The start, the stop and the cues of each citation, in reading order."""
        numbers = _numbers(text, self.numbered) if self.numbered else ()
        return sorted([*_author_years(text, self.lettered), *numbers], key=lambda span: span[0])


def split_citations(pieces: Iterable[Piece], reference_list: str) -> Iterator[Piece | Cue]:
    """Yield the pieces with cues in place of the citations in their prose."""
    finder = Finder(reference_list)
    for piece in pieces:
        if not isinstance(piece, str):
            yield piece
            continue
        done = 0
        for start, stop, cues in finder.spans(piece):
            yield piece[done:start]
            yield from cues
            done = max(done, stop)
        yield piece[done:]


def _author_years(text: str, lettered: dict[str, list[tuple[str, str]]]) -> Iterator[Span]:
    done = 0
    for years in sorted([*YEARS.finditer(text), *SHORT_YEAR.finditer(text)], key=re.Match.start):
        start, stop = years.span()
        if start < done or text[start - 1 : start].isdigit():
            continue
        authors = AUTHORS.match(text, max(start - REACH, done), start)
        if not authors or not _is_citation(authors, years):
            continue
        if not (written := _names(authors)):
            continue
        names = tuple(fold(name) for _, name in written)
        closing = CLOSING_BRACKET.match(text, stop) if authors["open"] else None
        done = closing.end() if closing else stop
        cues = [
            Cue(names, bool(authors["et_al"]), year, letter, _entry(lettered, names, f"{year}{letter}"))
            for year, letter in _each_year(years[0])
        ]
        yield written[0][0], done, cues


def without_closing_names(text: str) -> str:
    """The text before a marked year, without the "Och and Ney (" that belongs to the marker."""
    authors = AUTHORS.match(text, max(len(text) - REACH, 0))
    names = _names(authors) if authors else []
    return text[: names[0][0]] if names else text


def _names(authors: regex.Match[str]) -> list[tuple[int, str]]:
    """Each name after its place, without the capitalised words that open the sentence."""
    written = sorted(zip(authors.starts("name"), authors.captures("name"), strict=True))
    return list(dropwhile(lambda name: name[1].lower() in NOT_NAMES, written))


def _is_citation(authors: regex.Match[str], years: re.Match[str]) -> bool:
    """Tell "(Collins 1999)" from "held in Prague, 2007." and "(Table 87)"."""
    text = years.string
    if years.re is SHORT_YEAR:
        before = text[max(authors.start() - 2, 0) : authors.start()]
        return bool(authors["et_al"]) or ("[" in before and not authors["open"])
    return bool(authors["et_al"] or CLOSES.match(text, years.end()) or (authors["open"] and authors["gap"]))


def _each_year(written: str) -> Iterator[tuple[int, str]]:
    year = 0
    for digits, letter in EACH_YEAR.findall(written):
        if digits:
            year = int(digits) + 1900 * (len(digits) == 2)
        if digits or letter:
            yield year, letter


def _lettered_entries(reference_list: str) -> dict[str, list[tuple[str, str]]]:
    """For each "2003a" in the list, the folded text before it (the authors) and after it (the title)."""
    entries: dict[str, list[tuple[str, str]]] = {}
    for found in re.finditer(rf"{YEAR}[a-h]\b", reference_list):
        before = reference_list[max(found.start() - 150, 0) : found.start()]
        after = YEARS.split(reference_list[found.end() : found.end() + 200], maxsplit=1)[0]
        entries.setdefault(found[0], []).append((fold(before), fold(after)))
    return entries


def _entry(lettered: dict[str, list[tuple[str, str]]], names: tuple[str, ...], year: str) -> str:
    titles = [after for before, after in lettered.get(year, ()) if all(name in before for name in names[-2:])]
    return titles[0] if titles else ""


def _numbers(text: str, entries: dict[int, str]) -> Iterator[Span]:
    for found in NUMBERS.finditer(text):
        ranges = [range(int(first), int(last or first) + 1) for first, last in RANGE.findall(found[1])]
        # "[0, 1]" is an interval.
        if all(0 < len(numbers) <= LONGEST_RANGE and numbers[0] > 0 for numbers in ranges):
            cues = [Cue(entry=entries[n]) for numbers in ranges for n in numbers if n in entries]
            yield found.start(), found.end(), cues
