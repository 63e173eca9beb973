"""The TEI that GROBID makes of a PDF. A paper's id is its file's name."""

import re
from dataclasses import replace

from citezoo.corpus import values
from citezoo.corpus.build import Reading
from citezoo.corpus.document import Document, Reference
from citezoo.corpus.readers.marked import Element, Markup, Prose, first_text, parse_xml, person, text_of
from citezoo.corpus.references import parse_reference
from citezoo.corpus.source_file import File

INLINE = {"hi", "ref", "rs"}
SKIPPED = {"formula", "label", "listBibl"}
PROSE = "teiHeader//abstract | text/body | text/back/div[@type='annex']"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
SUFFIXES = re.compile(r"(?:\.(?:pdf|grobid|fulltext|tei))+$", re.IGNORECASE)


def read(files: list[File]) -> Reading:
    return Reading(map(_document, files), len(files))


def _document(file: File) -> Document:
    root = parse_xml(file)
    if (header := root.find("teiHeader")) is None:
        raise ValueError(f"{file.where}: there is no <teiHeader> in it")
    entries = root.findall("text//listBibl/biblStruct")
    references = {entry.get(XML_ID) or str(at): _reference(entry) for at, entry in enumerate(entries)}

    def cited(element: Element) -> list[Reference]:
        targets = element.get("target", "").replace("#", " ").split() if element.tag == "ref" else ()
        return [references[target] for target in targets if target in references]

    prose = Prose()
    for part in root.xpath(PROSE):
        Markup(INLINE, SKIPPED, cited).collect(part, prose)
    own = _reference(header)
    return Document(
        id=SUFFIXES.sub("", file.stem),
        aliases=own.ids,
        doi=next(filter(None, map(values.doi, own.ids)), None),
        title=own.title,
        authors=_authors(header),
        year=own.year,
        venue=own.venue,
        volume=own.volume,
        page=own.page,
        references=list(references.values()),
        pieces=prose.pieces,
        reference_list="\n".join(text_of(entry, " ") or "" for entry in entries),
        where=file.where,
    )


def _authors(record: Element) -> list[str]:
    return list(filter(None, (person(author, "forename") for author in record.iter("author"))))


def _reference(record: Element) -> Reference:
    """What a bibliography's entry says of a work, or a header of its own."""
    kinds = {each.get("type", "").lower(): text_of(each) for each in record.iter("idno")}
    others = [f"{kind}:{kinds[kind]}" for kind in ("pmid", "pmcid", "arxiv") if kinds.get(kind)]
    ids = tuple(filter(None, [values.doi(kinds.get("doi")), *others]))
    title = first_text(record, ".//titleStmt/title", ".//analytic/title", "monogr/title[@level='m']")
    if not title and (written := first_text(record, "note[@type='raw_reference']")):
        return replace(parse_reference(written), ids=(*ids, written))
    dates = record.xpath("(.//imprint|.//publicationStmt)/date/@when | .//imprint/date/text()")
    pages = record.xpath(".//biblScope[@unit='page']/@from | .//biblScope[@unit='page']/text()")
    return Reference(
        ids=ids,
        title=title,
        author=next(iter(_authors(record)), None),
        year=next(filter(None, map(values.any_year, dates)), None),
        volume=first_text(record, ".//biblScope[@unit='volume']"),
        page=str(pages[0]) if pages else None,
        venue=first_text(record, ".//monogr/title"),
    )
