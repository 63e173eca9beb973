"""One module a format, imported only when that format is read.

A reader has `read(files, **options)`, which returns a `Reading` of documents or a finished `Corpus`.
Its keyword arguments are its options. To add one, write the module and give it a line in `FORMATS`.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache

from citezoo.corpus.source_file import File


@dataclass(frozen=True)
class Format:
    reader: str
    """The module that reads it."""
    name: str
    """A pattern for the names of its files."""
    head: bytes = b""
    """A pattern for their first bytes, where the name is not enough."""
    as_text: bytes = b""
    """A pattern for the first bytes of one that was saved as `.txt`."""
    layout: bool = False
    """Whether one such file tells the format of the whole source. Its reader gets every file."""

    def fits_name(self, file: File) -> bool:
        return bool(re.search(self.name, file.name, re.IGNORECASE))


CRAWLED = re.compile(r"(?:^|/)(https?|ftp|file|gopher)[:_]\^\^")
JSON = r"\.(jsonl?|ndjson)$|(^|/)part_\d+$"
OPENALEX = (
    rb'(?s)"db_response_time_ms"|\A(?=.*openalex\.org/)(?!.*"text" ?: ?")'
    rb'(?=.*"(authorships|referenced_works|abstract_inverted_index|display_name|publication_year)")'
)
S2ORC = rb'"(_pdf_hash|generated_with|cite_spans|bib_entries|has_pdf_parse|mag_field_of_study)" ?:'
WOS = rb"\A\W*(FN [\w ]*(Web of|ISI|Clarivate|Thomson)|PT\t|PT [JBSPC]\s)"
TEXT_TABLE = (
    rb'(?im)\A(.*\n){0,5}?(?=(.{0,300}[\t,;]|\W*)"?(\w{1,9}[ _]?)?id"?[\t,;])'
    rb'.{0,300}[\t,;]"?(text|abstract|title)"?([\t,;]|\r?$)'
)
# A file is of the first format that fits.
FORMATS = {
    "aan": Format("aan", r"(^|/)acl-metadata\.txt$", layout=True),
    "linqs": Format("linqs", r"\.content$", layout=True),
    "peps": Format("peps", r"(^|/)pep-\d+\.(rst|txt)$", layout=True),
    "openalex": Format("openalex", JSON, OPENALEX),
    "s2orc": Format("s2orc", JSON, S2ORC),
    "jsonl": Format("jsonl", JSON, as_text=rb'\A\W*\{ ?"'),
    "tei": Format("tei", r"\.(xml|tei)$", rb"<TEI[\s>]"),
    "jats": Format("jats", r"\.n?xml$", rb"<(article|pmc-articleset)[\s>]"),
    "wos": Format("table", r"\.(txt|ciw|isi|tsv)$", WOS),
    "table": Format("table", r"\.(csv|tsv|tab|xls[xm]?|parquet|pq)$", as_text=TEXT_TABLE),
    "scopus": Format("table", r"\.csv$"),
    "pages": Format("pages", rf"\.([xs]?html?|md|markdown|rst|txt|tex)$|{CRAWLED.pattern}"),
}
HEAD_BYTES = 16_384
NOT_DATA = re.compile(r"(^|/)(readme|licen[cs]e|changelog)[^/]*$", re.IGNORECASE)
EDGE_LIST = re.compile(r"(^|/)(links|edges|edge_?list|citations|cites)\.(csv|tsv|txt|jsonl)$", re.IGNORECASE)


def format_of(file: File) -> str | None:
    """The format of a file that stands by itself."""
    # Without its zero bytes, UTF-16 looks like ASCII.
    head = cache(lambda: file.read(HEAD_BYTES).replace(b"\0", b""))
    for name, form in FORMATS.items():
        if not form.layout and form.fits_name(file) and (not form.head or re.search(form.head, head())):
            return name
        if form.as_text and file.suffix == ".txt" and re.search(form.as_text, head()):
            return name
    return None


def choose_format(files: list[File], source: str, asked: str | None) -> tuple[str, list[File]]:
    """The format of a source, and the files to read as that."""
    if asked is not None and asked not in FORMATS:
        raise ValueError(f"unknown format {asked!r}: choose from {', '.join(FORMATS)}")
    if not files:
        raise ValueError(f"{source} holds no files")
    for name, form in FORMATS.items():
        if form.layout and asked in (None, name) and any(form.fits_name(file) for file in files):
            return name, files
    found: dict[str, list[File]] = defaultdict(list)
    for file in files:
        if format := format_of(file):
            found[format].append(file)
    if asked and FORMATS[asked].layout:
        raise ValueError(f"{source} has none of the files of the {asked} layout")
    if asked:
        return asked, found.get(asked) or list(filter(FORMATS[asked].fits_name, files)) or files
    votes = Counter({name: sum(not NOT_DATA.search(file.name) for file in found[name]) for name in found})
    if not votes:
        hint = "; turn PDFs into TEI with GROBID first" * any(file.suffix == ".pdf" for file in files)
        raise ValueError(
            f"cannot tell the format of {source}: give format as one of {', '.join(FORMATS)}{hint}"
        )
    (best, most), *others = votes.most_common()
    if others and 2 * others[0][1] >= most:
        raise ValueError(f"{source} holds both {best} and {others[0][0]} files: give a format or one file")
    return best, found[best]
