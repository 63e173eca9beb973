"""Find the reference list of a plain text, and its entries."""

import re
from itertools import pairwise

from citezoo.corpus.document import Piece

HEADINGS = ["references", "bibliography", "works cited", "literature cited", "références", "literatur"]
# Scanned pages break a heading with spaces, as in "Re fe rences".
HEADING = re.compile(
    "|".join(f"{word[0].upper()}(?i: ?{' ?'.join(word[1:].replace(' ', ''))})" for word in HEADINGS)
    + "|Reference|REFERENCE"
)
OWN_LINE = re.compile(r"[\s#*_=\dIVX.]*")
LINE_END = re.compile(r"[ \t:*_#=.]*\r?\n")
FIRST_ENTRY = re.compile(r"[\s:.*_#=-]*(?:[\[(]? ?1 ?[\]).]|\[|[^\W\d_a-z]|(?:van|von|de) )")
FIRST_NUMBER = re.compile(r"[\s:]*\[ ?1 ?\]")
FIRST_AUTHOR = re.compile(r"[\s:.]*(?:1\. )?[A-Z][\w'-]*(?:,? [A-Z]\.|\.? [A-Z][\w'-]+[.,] |,? \(?[12]\d{3})")
SENTENCE_END = re.compile(r"[.!?\])\n]\s*$")
YEAR = re.compile(r"(?:19|20)\d\d(?!\d)")
ENTRY_SIGN = re.compile(
    r"(?:19|20)\d\d[a-z]?\)?[.:]\s|Proc[e.]|pp\.|[Pp]ages \d|Press\b|Journal\b|\b[A-Z]\.[,\s]"
)
VENUE = re.compile(r"Proc(?:eedings|\.)|pp\. ?\d|[Pp]ages \d|Press\b|Journal\b|[Tt]hesis\b|\d\(\d+\)[:,]")
APPENDIX = re.compile(r"(?:^|\. )(?:[A-Z]\.? )?(?:Appendi|APPENDI)", re.MULTILINE)
NUMBERINGS = [re.compile(r"\[ ?(\d{1,3}) ?\]"), re.compile(r"(?<!\S)\(?(\d{1,3})[.)]\s")]
BROKEN_WORD = re.compile(r"-(?<=[a-z]-) ?\r?\n(?=[a-z])")
LONGEST_GAP = 1500  # Characters without a year, after which a list has ended.
LONGEST_ENTRY = 400


def cut_reference_list(text: str) -> tuple[str, str]:
    """Return the text without its reference list, and the list. What follows the list is kept."""
    text = _mended(text)
    start = _heading_start(text)
    if start is None:
        start = _headless_start(text)
    if start is None:
        return text, ""
    stop = _end_of_list(text, start)
    return text[:start] + "\n" + text[stop:], text[start:stop]


def _mended(text: str) -> str:
    """Undo what a conversion from PDF leaves: words that a line's end broke, and escaped brackets."""
    return BROKEN_WORD.sub("", text).replace("\\[", "[").replace("\\]", "]")


def cut_marked_list(pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """The same for a page whose links are marked. Only a heading opens its list."""
    written = [piece if isinstance(piece, str) else "[" for piece in pieces]
    text = "".join(written)
    if (start := _heading_start(text)) is None:
        return pieces, []
    stop, at = _end_of_list(text, start), 0
    body: list[Piece] = []
    listed: list[Piece] = []
    for piece, length in zip(pieces, map(len, written), strict=True):
        if isinstance(piece, str):
            first, last = max(start - at, 0), max(stop - at, 0)
            body += [piece[:first], piece[last:]]
            listed.append(piece[first:last])
        else:
            (listed if start <= at < stop else body).append(piece)
        at += length
    return body, listed


def _heading_start(text: str) -> int | None:
    return next((found.start() for found in HEADING.finditer(text) if _heads_a_list(found)), None)


def _heads_a_list(heading: re.Match[str]) -> bool:
    text, start, end = heading.string, heading.start(), heading.end()
    following = text[end : end + 600]
    if not FIRST_ENTRY.match(following) or following[:1].isalpha():
        return False
    line_start = text[max(start - 20, 0) : start].rpartition("\n")[2]
    is_plural = heading[0][-1] not in "eE"
    alone = OWN_LINE.fullmatch(line_start) and LINE_END.match(following) and is_plural
    has_year = YEAR.search(following, 0, 300)
    if FIRST_NUMBER.match(following) and (alone or has_year or text[start - 2 : start] == ". "):
        return True
    opens_sentence = is_plural and SENTENCE_END.search(line_start or ".")
    if opens_sentence and has_year and (FIRST_AUTHOR.match(following) or 4 * start > 3 * len(text)):
        return True
    if alone:  # A table of contents has the heading too, but early and with no entries after it.
        return bool(has_year or 2 * start > len(text) or following.lstrip()[:1] in "[1")
    signs = len(ENTRY_SIGN.findall(following))
    return bool(has_year) and signs >= (2 if 2 * start > len(text) and is_plural else 6)


def _headless_start(text: str) -> int | None:
    """Where a run of five or more venues and page ranges begins, in the last third of the text."""
    signs = [found.start() for found in VENUE.finditer(text, 2 * len(text) // 3)]
    first = next((a for a, b in zip(signs, signs[4:], strict=False) if b - a < 1000), None)
    if first is None:
        return None
    years = [found.start() for found in YEAR.finditer(text, max(first - 250, 0), first)]
    return text.rfind("\n", max(first - 400, 0), years[-1] if years else first) + 1 or first


def _end_of_list(text: str, start: int) -> int:
    last = start
    for year in YEAR.finditer(text, start):
        if year.start() - last > LONGEST_GAP and not VENUE.search(text, year.start(), year.end() + 300):
            break
        last = year.end()
    if appendix := APPENDIX.search(text, last):
        return appendix.start()
    if len(text) - last < LONGEST_GAP:
        return len(text)
    return text.find("\n", last + LONGEST_ENTRY // 2) + 1 or len(text)


def numbered_entries(reference_list: str) -> dict[int, str]:
    """The entries of a list that counts "[1] ... [2] ..." or "1. ... 2. ...", by number."""
    for numbering in NUMBERINGS:
        labels: list[re.Match[str]] = []
        for label in numbering.finditer(reference_list):
            # A few labels may be lost in a scan. Brackets are unmistakable, so any order goes.
            step = int(label[1]) - (int(labels[-1][1]) if labels else 0)
            if numbering is NUMBERINGS[0] or (0 < step <= 2 and (labels or label.start() < 40)):
                labels.append(label)
        if labels:
            bounds = pairwise([*(label.start() for label in labels), len(reference_list)])
            return {
                int(label[1]): reference_list[label.end() : min(stop, start + LONGEST_ENTRY)]
                for label, (start, stop) in zip(labels, bounds, strict=True)
            }
    return {}
