"""Recognise the usual names of a table's columns and a record's keys."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from citezoo.corpus import values
from citezoo.corpus.document import Document
from citezoo.corpus.names import fold

# The first name that is present wins.
DOCUMENT_COLUMNS = {
    "id": (
        "id paperid docid documentid articleid workid nodeid recordid pubid publicationid "
        "identifier eid key citekey citationkey bibtexkey uid pmid doi url filename"
    ),
    "text": (
        "text fulltext body bodytext content contents abstract abstractnote abstracttext summary description"
    ),
    "title": "title papertitle articletitle documenttitle displayname name",
    "authors": (
        "authors author authornames authorfullnames authorlist creators authorshipsauthordisplayname"
    ),
    "year": (
        "year publicationyear pubyear yearpublished yearofpublication published date publicationdate pubdate"
    ),
    "venue": (
        "venue journal journalname sourcetitle publicationtitle booktitle conference "
        "primarylocationsourcedisplayname"
    ),
    "label": "label class category categories subject topic field",
    "cites": (
        "cites references refs referenceids referencelist referencedworks citedreferences citedids "
        "citeddois citedpapers outcitations outboundcitations outlinks links reference bibliography "
        "referencedois refids citesids citationids citedworks citations"
    ),
    "doi": "doi doilink doiurl",
}
LINK_COLUMNS = {
    "citing": (
        "citing citingid citingpaper citingpaperid citingdoc citingdocid citingwork citingdoi citer "
        "source sourceid src from fromid paperid docid paper id"
    ),
    "cited": (
        "cited citedid citedpaper citedpaperid citeddoc citeddocid citedwork citeddoi citee target "
        "targetid dst destination to toid reference referenceid references ref refid cites"
    ),
}
REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


def column_keys(name: Any) -> tuple[str, str]:
    """A column's folded name, with and without a remark such as the one in "Year (published)"."""
    return fold(str(name)), fold(REMARK.sub("", str(name)))


def known_names(given: Mapping[str, str] | None) -> set[str]:
    """The folded names by which a header row is recognised."""
    usual = " ".join([*DOCUMENT_COLUMNS.values(), *LINK_COLUMNS.values()]).split()
    return {*usual, *(fold(str(name)) for name in (given or {}).values())} - {""}


def choose_columns(header: Collection, usual: Mapping[str, str], given: Mapping[str, str] | None) -> dict:
    """For each field of `usual` the name in `header` that holds it, with the user's choices first."""
    names: dict[str, Any] = {}
    for spelling in range(2):
        for name in header:
            names.setdefault(column_keys(name)[spelling], name)
    asked = {
        field: name if name in header else names.get(fold(str(name)))
        for field, name in (given or {}).items()
        if field in usual
    }
    # A column of titles or DOIs can serve as the ids too.
    taken = [name for field, name in asked.items() if field != "id"]
    chosen = {}
    for field, candidates in usual.items():
        found = (names[key] for key in candidates.split() if key in names and names[key] not in taken)
        if (name := asked[field] if field in asked else next(found, None)) is not None:
            chosen[field] = name
    return chosen


def check_fields(given: Mapping[str, str] | None) -> None:
    known = [*DOCUMENT_COLUMNS, *LINK_COLUMNS]
    for field in given or {}:
        if field not in known:
            raise ValueError(
                f"columns maps a field to a column, and {field!r} is none of: {', '.join(known)}"
            )


def describe(chosen: Mapping[str, Any]) -> str:
    return ", ".join(f"{field}={name}" for field, name in chosen.items())


def to_document(record: Mapping, chosen: Mapping[str, Any], where: str) -> Document:
    fields: dict[str, Any] = {field: record.get(name) for field, name in chosen.items()}
    if chosen.get("cites") == "citations" and isinstance(fields["cites"], int):
        del fields["cites"]  # A count.
    if "doi" in chosen and chosen["doi"] == chosen.get("id"):
        fields["id"] = values.doi(fields["id"]) or fields["id"]
    return Document(**fields, where=where)
