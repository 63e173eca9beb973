"""Read a reference that is written out, as in "Collins, M. (1999). A title. A journal, 3, pp. 1-9"."""

import re

from citezoo.corpus import values
from citezoo.corpus.document import Reference

FIRST_AUTHOR = re.compile(r"[^\d,;(]{2,60}?(?=[,;(\d]|\. \D{4}|\s(?:and|&|et al)\s)")
BRACKETED_YEAR = re.compile(r"\(([12]\d{3})[a-z]?\)")
YEAR = re.compile(r"(?<![\w./–-])([12]\d{3})[a-z]?(?![\w/–-])")
PAGES = re.compile(r", V?(\d+)(?:, \d+| ?\(\d+\))?, (?:pp?\. ?|P)(\w+)")
LONGEST = 2000


def parse_reference(written: str) -> Reference:
    """The whole text stands as the title, in which the catalogue then seeks those it knows."""
    written = written[:LONGEST]
    author, pages = FIRST_AUTHOR.match(written), PAGES.search(written)
    years = BRACKETED_YEAR.findall(written) or YEAR.findall(written)
    return Reference(
        ids=(written,),
        title=written,
        author=values.name(author[0]) if author else None,
        year=int(years[-1]) if years else None,
        volume=pages[1] if pages else None,
        page=pages[2] if pages else None,
    )
