"""The fields of a corpus whose tokens and links are already given as Python lists or arrays."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from citezoo.corpus import values
from citezoo.corpus.validation import whole_numbers

TIDY = {
    "ids": "id",
    "titles": "title",
    "years": "year",
    "venues": "venue",
    "labels": "label",
    "authors": "authors",
}


def token_fields(tokens: Iterable[Sequence[str]]) -> dict[str, Any]:
    index: dict[str, int] = {}
    words: list[int] = []
    offsets = [0]
    for row, document in enumerate(tokens):
        if isinstance(document, str | bytes) or not isinstance(document, Iterable):
            raise ValueError(
                f"document {row} should be a list of tokens, not a {type(document).__name__}; "
                "citezoo.load reads whole texts"
            )
        try:
            words += [index.setdefault(token, len(index)) for token in document]
        except TypeError:
            raise ValueError(f"the tokens of document {row} should be strings") from None
        offsets.append(len(words))
    vocabulary = tuple(str(word) if isinstance(word, str | int | np.integer) else word for word in index)
    return {"vocabulary": vocabulary, "words": np.array(words, np.int32), "offsets": np.array(offsets)}


def link_fields(documents: int, links: Iterable, mentions: Iterable = ()) -> dict[str, Any]:
    """Links without duplicates and self links, which are counted. A mention makes its link."""
    given = whole_numbers(links, "the rows in links", documents, columns=2).tolist()
    mentioned = whole_numbers(mentions, "mentions", columns=3)
    pairs = whole_numbers(mentioned[:, :2], "the rows in mentions", documents, columns=2).tolist()
    distinct = dict.fromkeys(map(tuple, given))
    duplicates = len(given) - len(distinct)
    distinct.update(dict.fromkeys(map(tuple, pairs)))
    number = {link: row for row, link in enumerate((a, b) for a, b in distinct if a != b)}
    return {
        "links": list(number),
        "mentions": [(number[a, b], at) for a, b, at in mentioned.tolist() if a != b],
        "left_out": {"duplicate links": duplicates, "self links": len(distinct) - len(number)},
    }


def metadata_fields(documents: int, columns: Mapping[str, Iterable | None]) -> dict[str, Any]:
    """One tidy value a document in each column. Missing ids are the row numbers."""
    fields = {}
    for name, field in TIDY.items():
        column = columns.get(name)
        if column is None:
            column = range(documents) if name == "ids" else [None] * documents
        try:
            fields[name] = tuple(map(values.FIELDS[field], column))
        except ValueError as error:
            raise ValueError(f"each of the {name} {error}") from None
        if isinstance(column, str) or len(fields[name]) != documents:
            raise ValueError(f"{name} should be a list with an entry for each of the {documents} documents")
    return fields
