"""A documents × words matrix of counts. It has no word order, and so no citation contexts."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from citezoo.corpus import assemble
from citezoo.corpus.build import Reading
from citezoo.corpus.corpus import Corpus

MAX_TOKENS = 2**31 - 1


def from_counts(
    matrix: Any,
    vocabulary: Iterable[str] | Mapping[str, int] | None = None,
    links: Any = (),
    ids: Sequence[str] | None = None,
    titles: Sequence[str | None] | None = None,
    authors: Sequence[Sequence[str]] | None = None,
    years: Sequence[int | None] | None = None,
    venues: Sequence[str | None] | None = None,
    labels: Sequence[str | None] | None = None,
) -> Corpus:
    """`links` are (citing, cited) pairs of rows or of ids, or a sparse citing × cited matrix."""
    counts = sparse.csr_array(matrix)
    if not np.all((counts.data >= 0) & (counts.data == np.floor(counts.data.astype(float)))):
        raise ValueError("the matrix should hold whole counts of 0 or more, not weights such as TF-IDF")
    if counts.data.sum(dtype=float) > MAX_TOKENS:
        raise ValueError(f"the matrix holds more than {MAX_TOKENS:,} tokens")
    documents, width = counts.shape
    repeats = counts.data.astype(np.int64)
    columns = {"ids": ids, "titles": titles, "authors": authors, "years": years, "venues": venues}
    metadata = assemble.metadata_fields(documents, columns | {"labels": labels})
    return Corpus(
        vocabulary=_vocabulary(vocabulary, width),
        words=np.repeat(counts.indices, repeats),
        offsets=np.concatenate([[0], np.cumsum(repeats)])[counts.indptr],
        **metadata,
        **assemble.link_fields(documents, _link_rows(links, metadata["ids"])),
    )


def _vocabulary(given: Iterable[str] | Mapping[str, int] | None, width: int) -> tuple[str, ...]:
    # scikit-learn's `vocabulary_` maps each word to its column.
    if isinstance(given, Mapping):
        given = sorted(given, key=given.__getitem__)
    words = [] if given is None else list(given)
    if len(words) != width:
        raise ValueError(
            f"the matrix has {width} columns, so give a vocabulary of {width} words, not {len(words)}"
        )
    return tuple(map(str, words))


def _link_rows(links: Any, ids: Sequence[str]) -> Any:
    if sparse.issparse(links):
        if links.shape != (len(ids), len(ids)):
            raise ValueError(f"a matrix of links should be {len(ids)} × {len(ids)}, not {links.shape}")
        return np.column_stack(links.nonzero())
    if isinstance(links, str | os.PathLike) or hasattr(links, "itertuples"):
        from citezoo.corpus.readers.edges import add_links

        add_links(reading := Reading(), links, None, None)
        links = reading.links
    pairs = np.asarray(links if hasattr(links, "__array__") else list(links))
    if pairs.dtype.kind not in "OU":
        return pairs
    rows = {name: row for row, name in enumerate(ids)}
    try:
        return [[rows[str(name)] for name in pair] for pair in pairs]
    except KeyError as error:
        raise ValueError(f"a link names {error}, which is not among the ids") from None
