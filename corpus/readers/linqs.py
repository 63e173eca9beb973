"""The LINQS sets: `.content` lines of id, word flags and label, and `.cites` lines of CITED CITING."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from citezoo.corpus.corpus import Corpus
from citezoo.corpus.readers.matrix import from_counts
from citezoo.corpus.source_file import File


def read(files: list[File], encoding: str | None = None) -> Corpus:
    rows: dict[str, int] = {}
    labels: list[str] = []
    counts: list[np.ndarray] = []
    for where, line in _lines(files, ".content", encoding):
        name, *flags = line.split()
        if name in rows:
            raise ValueError(f"{where}: duplicate id {name!r}")
        packed = "".join(flags[:-1]).encode()
        if (
            len(packed) != len(flags) - 1
            or not packed.isdigit()
            or (counts and len(packed) != len(counts[0]))
        ):
            width = len(counts[0]) if counts else "the"
            raise ValueError(f"{where}: expected an id, {width} word flags and a label")
        rows[name] = len(rows)
        labels.append(flags[-1])
        counts.append(np.frombuffer(packed, np.uint8) - ord("0"))
    if not rows:
        raise ValueError(f"{files[0].where}: the .content file is empty")

    pairs = []
    for where, line in _lines(files, ".cites", encoding):
        if len(pair := line.split()) != 2:
            raise ValueError(f"{where}: expected two ids, the cited and the citing")
        pairs.append(pair)
    links = [(rows[citing], rows[cited]) for cited, citing in pairs if citing in rows and cited in rows]
    # The sets do not say which words their columns stand for.
    vocabulary = [f"w{column}" for column in range(len(counts[0]))]
    corpus = from_counts(np.array(counts), vocabulary, links, ids=list(rows), labels=labels)
    return replace(
        corpus, left_out=Counter(corpus.left_out) + Counter({"dangling links": len(pairs) - len(links)})
    )


def _lines(files: list[File], suffix: str, encoding: str | None) -> Iterator[tuple[str, str]]:
    chosen = [file for file in files if file.suffix == suffix]
    if not chosen:
        raise ValueError(f"{files[0].where} has no {suffix} file with it: load the folder that holds both")
    for file in chosen:
        yield from file.lines(encoding)
