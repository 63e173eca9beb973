"""One module a format, imported only when that format is read.

A reader has `read(files, **options)`, which returns a `Reading` of documents or a finished `Corpus`.
Its keyword arguments are its options. To add one, write the module and give it a line in `FORMATS`.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, partial

from citezoo.corpus.sources import File


@dataclass(frozen=True)
class Format:
    name: str
    """A pattern for the names of its files."""
    head: bytes = b""
    """A pattern for their first bytes, where the name is not enough."""
    layout: bool = False
    """Whether one such file tells the format of the whole source. Its reader gets every file."""

    def fits_name(self, file: File) -> bool:
        return bool(re.search(self.name, file.name, re.IGNORECASE))


CRAWLED = re.compile(r"(?:^|/)(https?|ftp|file|gopher)[:_]\^\^")
JSON = r"\.(jsonl?|ndjson)$|(^|/)part_\d+$"
# A file is of the first format that fits.
FORMATS = {
    "aan": Format(r"(^|/)acl-metadata\.txt$", layout=True),
    "linqs": Format(r"\.(content|cites)$", layout=True),
    "peps": Format(r"(^|/)pep-\d+\.(rst|txt)$", layout=True),
    "openalex": Format(JSON, rb'"id": ?"https://openalex\.org/W|"db_response_time_ms"'),
    "s2orc": Format(JSON, rb'"(_pdf_hash|generated_with|cite_spans|outbound_citations|acl_id)":'),
    "jsonl": Format(JSON),
    "tei": Format(r"\.(xml|tei)$", rb"<TEI[\s>]"),
    "jats": Format(r"\.n?xml$", rb"<(article|pmc-articleset)[\s>]"),
    "wos": Format(
        r"\.(txt|ciw|isi|tsv)$", rb"\A\W{0,3}(FN [\w ]*(Web of|ISI|Clarivate|Thomson)|PT\t|PT [JBSPC]\s)"
    ),
    "scopus": Format(r"\.csv$", rb"(?i)\A(?=.*source title)(?=.*\bEID\b)"),
    "table": Format(r"\.(csv|tsv|tab|xlsx|xlsm|parquet|pq)$"),
    "pages": Format(rf"\.([xs]?html?|md|markdown|rst|txt|tex)$|{CRAWLED.pattern}"),
}
HEAD_BYTES = 4096
NOT_DATA = re.compile(r"(^|/)(readme|licen[cs]e|changelog)[^/]*$", re.IGNORECASE)


def choose_format(files: list[File], source: str, asked: str | None) -> tuple[str, list[File]]:
    """The format of a source, and the files to read as that."""
    if asked is not None and asked not in FORMATS:
        raise ValueError(f"unknown format {asked!r}: choose from {', '.join(FORMATS)}")
    for name, form in FORMATS.items():
        if form.layout and asked in (None, name) and any(form.fits_name(file) for file in files):
            return name, files
    found = _sort_files(files)
    if asked:
        return asked, found.get(asked) or list(filter(FORMATS[asked].fits_name, files)) or files
    votes = Counter({name: sum(not NOT_DATA.search(file.name) for file in found[name]) for name in found})
    if not votes:
        raise ValueError(f"cannot tell the format of {source}: give format as one of {', '.join(FORMATS)}")
    (best, most), *others = votes.most_common()
    if others and 2 * others[0][1] >= most:
        raise ValueError(f"{source} holds both {best} and {others[0][0]} files: give a format or one file")
    return best, found[best]


def _sort_files(files: list[File]) -> dict[str, list[File]]:
    found = defaultdict(list)
    for file in files:
        head = cache(partial(file.read, HEAD_BYTES))
        for name, form in FORMATS.items():
            # Without its zero bytes, UTF-16 looks like ASCII.
            if form.fits_name(file) and (not form.head or re.search(form.head, head().replace(b"\0", b""))):
                found[name].append(file)
                break
    return found
