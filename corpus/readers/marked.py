"""Prose in which the format itself marks the citations, and the XML that JATS and TEI keep it in."""

import html
import re
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field
from typing import TypeAlias

from lxml import etree

from citezoo.corpus import values
from citezoo.corpus.document import Piece, Reference
from citezoo.corpus.plain_citations import without_closing_names
from citezoo.corpus.source_file import File

Element: TypeAlias = etree._Element

ONLY_A_YEAR = re.compile(r"\W*[12]\d{3}[a-z]?\W*")


@dataclass
class Prose:
    pieces: list[Piece] = field(default_factory=list)

    def add(self, text: str | None) -> None:
        if text:
            self.pieces.append(text)

    def cite(self, written: str, references: Iterable[Reference]) -> None:
        """Put references in place of a marker. In "Och et al. (2003)" often only the year is marked."""
        if ONLY_A_YEAR.fullmatch(written):
            before = ""
            while self.pieces and isinstance(self.pieces[-1], str) and len(before) < 200:
                before = f"{self.pieces.pop()}{before}"
            self.add(without_closing_names(before))
        self.pieces += references


@dataclass(frozen=True)
class Markup:
    """What a format's tags mean for the prose."""

    inline: Set[str]
    """Tags that may stand inside a word."""
    skipped: Set[str]
    cited: Callable[[Element], list[Reference]]
    """The references that an element is a marker of."""

    def collect(self, element: Element, prose: Prose) -> None:
        if references := self.cited(element):
            prose.cite(text_of(element) or "", references)
            return
        gap = "" if element.tag in self.inline else " "
        prose.add(gap)
        if element.tag not in self.skipped:
            prose.add(element.text)
            for child in element:
                self.collect(child, prose)
                prose.add(child.tail)
            prose.add(gap)


def parse_xml(file: File) -> Element:
    """The root, with no namespaces in its tags. No DTD is loaded and no declared entity is expanded."""
    parser = etree.XMLParser(
        resolve_entities=False, load_dtd=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(file.read_document().lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise ValueError(f"{file.where}, line {error.lineno}: broken XML: {error.msg}") from None
    for entity in list(root.iter(etree.Entity)):  # JATS takes names such as &alpha; from HTML.
        letter = html.unescape(entity.text)
        entity.tail = (" " if letter == entity.text else letter) + (entity.tail or "")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def text_of(element: Element | None, gap: str = "") -> str | None:
    return None if element is None else values.name(gap.join(element.itertext()))


def first_text(element: Element, *paths: str) -> str | None:
    """The first text that is not blank, under the first path that has one."""
    return next(filter(None, (text_of(found) for path in paths for found in element.iterfind(path))), None)


def person(name: Element, given: str) -> str | None:
    """The name as "Last, First", from an element with a `surname` and `given` parts."""
    forenames = " ".join(filter(None, map(text_of, name.iter(given))))
    surname = first_text(name, ".//surname")
    return ", ".join(filter(None, [surname, forenames])) if surname else None
