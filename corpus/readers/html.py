"""HTML, as browsers, site generators and crawlers save it. An anchor is a mention."""

import re
from collections import Counter
from collections.abc import Mapping

from bs4.dammit import EncodingDetector, UnicodeDammit
from lxml import etree

from citezoo.corpus.document import Reference
from citezoo.corpus.readers.page import Page

MAX_DEPTH = 5000
HTTP_HEADERS = re.compile(r"\A(?:HTTP/.*\n)?(?:[\w-]+: .*\n(?:[ \t]+\S.*\n)*+){2,}+\r?\n")
ADDRESS = re.compile(r"\b(?:https?|ftp)://[^\s\])>]+")
NOT_PROSE = {"script", "style", "template", "svg", "math", "select", "nav", "title"}
INLINE = {
    "a",
    "abbr",
    "b",
    "big",
    "em",
    "font",
    "i",
    "mark",
    "s",
    "small",
    "span",
    "strong",
    "tt",
    "u",
    "wbr",
}
META_PREFIX = re.compile(r"^(?:citation_|dc\.|dcterms\.|article:)")
META_FIELDS = {
    "title": "title",
    "author": "authors",
    "creator": "authors",
    "date": "date",
    "publication_date": "date",
    "published_time": "date",
    "journal_title": "venue",
    "conference_title": "venue",
    "doi": "doi",
}


def decode(content: bytes, encoding: str | None) -> str:
    """A page is UTF-8 if it can be, else what it declares, else what browsers assume."""
    declared = EncodingDetector.find_declared_encoding(content, is_html=True)
    in_turn = [name for name in (encoding, "utf-8", declared, "windows-1252", "latin-1") if name]
    return UnicodeDammit(content or b" ", user_encodings=in_turn).unicode_markup or ""


def parse(text: str) -> Page:
    # With a target the parser builds no tree, whose depth old pages with unclosed tags would exceed.
    parser = etree.HTMLParser(target=_Collector(), no_network=True, huge_tree=True)
    parser.feed(HTTP_HEADERS.sub("", text).replace("\0", " ") or " ")
    return parser.close()


class _Collector:
    """Receives the parser's events."""

    def __init__(self) -> None:
        self.page = Page()
        self.open: Counter[str] = Counter()
        self.stack: list[tuple[str, bool]] = []
        """Each open tag, and whether its text is skipped."""
        self.prose: list[str] = []
        self.titles: dict[str, list[str]] = {}
        self.title: list[str] | None = None
        self.item = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self.stack) >= MAX_DEPTH:
            raise ValueError(f"the markup is nested more than {MAX_DEPTH:,} deep")
        tag = "nav" if attributes.get("role") == "navigation" else tag
        is_code = tag == "code" and self.open["pre"] > 0
        if tag in ("title", "h1") and tag not in self.titles and not self.skipping:
            self.title = self.titles[tag] = []
        self.stack.append((tag, self.skipping or is_code or tag in NOT_PROSE))
        self.open[tag] += 1
        if tag not in INLINE:
            self.prose.append("\n")
        self._read_attributes(tag, attributes)

    def _read_attributes(self, tag: str, attributes: Mapping[str, str]) -> None:
        target = attributes.get("href", "").strip()
        if tag in ("a", "area") and target:
            if not self.skipping:
                self._flush()
                self.page.pieces.append(Reference((target,)))
            self.page.navigation += self.open["nav"] > 0
        elif tag == "base":
            self.page.base = self.page.base or target
        elif tag == "link" and attributes.get("rel") == "canonical":
            self.page.canonical = target
        elif tag == "meta":
            self._read_meta(
                attributes.get("name") or attributes.get("property", ""), attributes.get("content")
            )
        elif tag == "ol":
            self.item = 0
        elif tag == "li" and self.open["ol"] and not self.open["ul"]:
            self.item += 1  # "[3]" in the prose may point to this entry.
            self.data(f"{self.item}. ")

    def _read_meta(self, name: str, content: str | None) -> None:
        field = META_FIELDS.get(META_PREFIX.sub("", name.lower()))
        if field == "authors" and content not in self.page.fields.setdefault(field, []):
            self.page.fields[field].append(content)
        elif field:
            self.page.fields.setdefault(field, content)

    def end(self, tag: str) -> None:
        self.open[self.stack.pop()[0]] -= 1
        if tag in ("title", "h1"):
            self.title = None
        if tag not in INLINE:
            self.prose.append("\n")

    def data(self, text: str) -> None:
        if self.title is not None:
            self.title.append(text)
        if not self.skipping:
            self.prose.append(text)

    def close(self) -> Page:
        self._flush()
        title = "".join(self.titles.get("title", ())).strip() or "".join(self.titles.get("h1", ()))
        self.page.fields.setdefault("title", title)
        return self.page

    @property
    def skipping(self) -> bool:
        return bool(self.stack) and self.stack[-1][1]

    def _flush(self) -> None:
        self.page.pieces.append(ADDRESS.sub(" ", "".join(self.prose)))
        self.prose.clear()
