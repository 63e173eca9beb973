"""JATS articles, as PubMed Central and publishers give them: one a file, or a set in one."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citezoo.corpus import values
from citezoo.corpus.build import Reading
from citezoo.corpus.document import Document, Piece, Reference
from citezoo.corpus.markers import joined
from citezoo.corpus.readers.marked import Element, Markup, Prose, first_text, parse_xml, person, text_of
from citezoo.corpus.references import parse_reference
from citezoo.corpus.source_file import File

INLINE = {"italic", "bold", "sub", "sup", "sc", "underline", "monospace", "named-content", "styled-content"}
SKIPPED = {
    "ref-list",
    "label",
    "xref",
    "object-id",
    "disp-formula",
    "inline-formula",
    "math",
    "tex-math",
    "uri",
}
PROSE = "front/article-meta/abstract | body | floats-group | back/app-group"
DASH = re.compile(r"[\s\])]*[-‐‑‒–—−]+[\s\[(]*")
RANGE = re.compile(r"\W*(\d{1,4})\s*[-‐‑‒–—−]+\s*(\d{1,4})\W*")


def read(files: list[File]) -> Reading:
    def documents() -> Iterator[Document]:
        for file in files:
            articles = list(parse_xml(file).iter("article"))
            if not articles:
                raise ValueError(f"{file.where}: there is no JATS <article> in it")
            for number, article in enumerate(articles, 1):
                name = file.stem if len(articles) == 1 else f"{file.stem}-{number}"
                yield _document(article, name, f"{file.where}, line {article.sourceline}")

    return Reading(documents(), len(files))


def _document(article: Element, name: str, where: str) -> Document:
    ids = _ids(article, "front/article-meta/article-id")
    entries = article.xpath("(back|body)//ref")
    references = [_reference(entry) for entry in entries]
    authors = article.xpath("front/article-meta//contrib[not(@contrib-type) or @contrib-type='author']")
    years = [values.any_year(text_of(year)) for year in article.iterfind("front/article-meta/pub-date/year")]
    return Document(
        id=ids.get("pmc") or ids.get("doi") or ids.get("pmid") or name,
        aliases=[name, *ids.values()],
        doi=ids.get("doi"),
        title=first_text(article, "front//article-title"),
        authors=[
            person(each, "given-names") or first_text(each, "collab", "string-name") or "" for each in authors
        ],
        year=min(filter(None, years), default=None),
        venue=first_text(article, "front//journal-title"),
        volume=first_text(article, "front/article-meta/volume"),
        page=first_text(article, "front/article-meta/fpage"),
        references=references,
        pieces=_pieces(article, entries, references),
        reference_list="\n".join(text_of(entry, " ") or "" for entry in entries),
        where=where,
    )


def _ids(element: Element, path: str) -> dict[str, str]:
    """The PMC id, DOI and PubMed id, each spelled so that it cannot be taken for another."""
    found = {each.get("pub-id-type"): text_of(each) for each in element.iterfind(path)}
    pmc, pmid = found.get("pmc") or found.get("pmcid"), found.get("pmid")
    ids = {
        "pmc": pmc and f"PMC{pmc.removeprefix('PMC')}",
        "doi": values.doi(found.get("doi")),
        "pmid": pmid and f"pmid:{pmid}",
    }
    return {kind: id for kind, id in ids.items() if id}


def _reference(entry: Element) -> Reference:
    addresses = entry.xpath(".//ext-link/@*")
    ids = [
        *_ids(entry, ".//pub-id").values(),
        *filter(None, map(values.doi, [*addresses, text_of(entry, " ")])),
    ]
    title, source = first_text(entry, ".//article-title", ".//chapter-title"), first_text(entry, ".//source")
    if not (title or source or entry.find(".//surname") is not None):
        written = parse_reference(first_text(entry, "mixed-citation", "citation", ".") or "")
        return replace(written, ids=(*ids, *written.ids))
    volume = first_text(entry, ".//volume")
    names = (person(name, "given-names") for name in entry.iter("name", "string-name"))
    return Reference(
        ids=tuple(dict.fromkeys(ids)),
        title=title or (None if volume else source),  # A book's title is its source.
        author=next(filter(None, names), None),
        year=values.any_year(first_text(entry, ".//year")),
        volume=volume,
        page=first_text(entry, ".//fpage"),
        venue=source,
    )


def _pieces(article: Element, entries: list[Element], references: list[Reference]) -> list[Piece]:
    places = {entry.get("id"): at for at, entry in enumerate(entries)}

    def cited(element: Element) -> list[Reference]:
        named = [places[id] for id in element.get("rid", "").split() if id in places]
        if element.tag != "xref" or not named:
            return []
        span = RANGE.fullmatch(text_of(element) or "")
        if span and 0 < (more := int(span[2]) - int(span[1])) < len(references):
            return references[named[0] : named[0] + more + 1]
        return [references[at] for at in named]

    prose = Prose()
    for part in article.xpath(PROSE):
        Markup(INLINE, SKIPPED, cited).collect(part, prose)
    return list(_with_ranges(list(joined(prose.pieces)), references))


def _with_ranges(pieces: list[Piece], references: list[Reference]) -> Iterator[Piece]:
    """In "[5–8]" only the two ends are marked."""
    place: dict[Piece, int] = {reference: at for at, reference in enumerate(references)}
    for before, piece, after in zip(["", *pieces], pieces, [*pieces[1:], ""], strict=False):
        if isinstance(piece, str) and DASH.fullmatch(piece) and before in place and after in place:
            yield from references[place[before] + 1 : place[after]]
        else:
            yield piece
