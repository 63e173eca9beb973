"""Recognise the usual names of a table's columns and a record's keys."""

from collections.abc import Iterable, Mapping
from typing import Any

from citezoo.corpus import values
from citezoo.corpus.document import Document
from citezoo.corpus.names import fold

# The first name that is present wins.
DOCUMENT_COLUMNS = {
    "id": "id paperid docid documentid articleid workid nodeid identifier eid key citekey uid pmid doi",
    "text": "text fulltext body content contents abstract abstractnote summary description",
    "title": "title papertitle articletitle documenttitle displayname name",
    "authors": "authors author authornames authorfullnames creators",
    "year": "year publicationyear pubyear yearpublished published date publicationdate",
    "venue": "venue journal sourcetitle publicationtitle booktitle conference",
    "label": "label class category subject topic field",
    "cites": "cites references refs referenceids referencedworks citedreferences citedids outcitations "
    "outlinks links citations",
    "doi": "doi doilink doiurl",
}
LINK_COLUMNS = {
    "citing": "citing citingid citingpaper citingpaperid citingdoi source sourceid src from fromid paperid id",
    "cited": "cited citedid citedpaper citedpaperid citeddoi target targetid dst to toid reference referenceid cites",
}


def choose_columns(header: Iterable, usual: Mapping[str, str], given: Mapping[str, str] | None) -> dict:
    """For each field of `usual` the name in `header` that holds it, with the user's choices first."""
    names: dict[str, Any] = {}
    for name in header:
        names.setdefault(fold(str(name)), name)
    given = {field: fold(str(name)) for field, name in (given or {}).items() if field in usual}
    chosen = {}
    for field, candidates in usual.items():
        wanted = (
            [given[field]] if field in given else [c for c in candidates.split() if c not in given.values()]
        )
        if found := [names[name] for name in wanted if name in names]:
            chosen[field] = found[0]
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
    fields = {field: record.get(name) for field, name in chosen.items()}
    if "doi" in chosen and chosen["doi"] == chosen.get("id"):
        fields["id"] = values.doi(fields["id"]) or fields["id"]
    return Document(**fields, where=where)
