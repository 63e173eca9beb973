"""Sources that are already in memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from typing import Any

import numpy as np
from scipy import sparse

from citezoo.corpus.build import Reading
from citezoo.corpus.columns import DOCUMENT_COLUMNS, choose_columns
from citezoo.corpus.corpus import Corpus
from citezoo.corpus.document import Document
from citezoo.corpus.readers.jsonl import from_records
from citezoo.corpus.readers.matrix import from_counts


def reader_of(source: Any) -> Callable[..., Corpus | Reading]:
    # Told by their methods, so that pandas and NetworkX are imported only by those who use them.
    if isinstance(source, Corpus):
        return lambda corpus: corpus
    if sparse.issparse(source) or (isinstance(source, np.ndarray) and source.ndim == 2):
        return from_counts
    if hasattr(source, "itertuples"):
        from citezoo.corpus.readers.table import read_frame

        return read_frame
    if hasattr(source, "nodes") and hasattr(source, "edges"):
        return read_graph
    if isinstance(source, Iterable) and not isinstance(source, bytes):
        return read_records
    raise ValueError(f"cannot read a corpus from a value of type {type(source).__name__}")


def read_records(source: Iterable, columns: Mapping[str, str] | None = None) -> Reading:
    """`Document`s or dicts, or a mapping from id to text."""
    if isinstance(source, Mapping):
        source = [{"id": id, "text": text} for id, text in source.items()]

    def records() -> Iterator[tuple[str, Mapping | Document]]:
        for number, record in enumerate(source, 1):
            if not isinstance(record, Mapping | Document):
                raise ValueError(
                    f"document {number} should be a Document or a dict with an id and a text, "
                    f"not a {type(record).__name__}; Corpus.from_tokens takes lists of tokens"
                )
            yield f"document {number}", record

    reading = from_records(records(), columns)
    reading.total = len(source) if isinstance(source, Sized) else None
    return reading


def read_graph(graph: Any, columns: Mapping[str, str] | None = None) -> Corpus | Reading:
    from citezoo.corpus.graph import edges, from_token_graph

    names = dict.fromkeys(name for _, attributes in graph.nodes(data=True) for name in attributes)
    if "tokens" in names or not choose_columns(names, DOCUMENT_COLUMNS, columns).keys() & {"text", "title"}:
        return from_token_graph(graph)
    records = ((f"node {node!r}", names | data | {"id": str(node)}) for node, data in graph.nodes(data=True))
    reading = from_records(records, columns)
    reading.links = [(str(citing), str(cited)) for citing, cited, _ in edges(graph)]
    return reading
