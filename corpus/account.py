"""Account for a corpus: what it holds, and what was left out and why."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from citezoo.corpus.corpus import Corpus


def summary(corpus: Corpus) -> dict[str, Any]:
    links = len(corpus.links)
    mentioned = np.bincount(corpus.mentions[:, 0], minlength=links)
    degree = np.bincount(corpus.links.ravel(), minlength=len(corpus))
    return {
        "documents": len(corpus),
        "tokens": len(corpus.words),
        "words": len(corpus.vocabulary),
        "links": links,
        "mentions": len(corpus.mentions),
        "links_with_context": int(np.count_nonzero(mentioned * corpus.lengths[corpus.links[:, 0]])),
        "empty_documents": int(np.count_nonzero(corpus.lengths == 0)),
        "unlinked_documents": int(np.count_nonzero(degree == 0)),
        "radius": corpus.radius,
        "documents_with": {
            name: sum(map(bool, getattr(corpus, name)))
            for name in ("titles", "authors", "years", "venues", "labels")
        },
        "left_out": {reason.replace(" ", "_"): count for reason, count in corpus.left_out.items()},
        "notes": dict(corpus.notes),
    }


def _lines(corpus: Corpus) -> list[tuple[str, str]]:
    counts = summary(corpus)
    lines = {
        "documents": "{documents:,} ({empty_documents:,} empty, {unlinked_documents:,} with no link)",
        "tokens": "{tokens:,} of {words:,} distinct words",
        "links": "{links:,} ({links_with_context:,} with a context)",
        "mentions": "{mentions:,}, with a radius of {radius:,} tokens",
    }
    return [
        *((name, line.format(**counts)) for name, line in lines.items()),
        (
            "metadata",
            ", ".join(f"{name} {n:,}" for name, n in counts["documents_with"].items() if n) or "none",
        ),
        ("left out", "\n".join(f"{why}: {n:,}" for why, n in corpus.left_out.items()) or "nothing"),
        *corpus.notes.items(),
    ]


def as_text(corpus: Corpus) -> str:
    rows = [
        f"  {'' if at else name:<11}" + "".join(c if c.isprintable() else "?" for c in line)
        for name, value in _lines(corpus)
        for at, line in enumerate(value.split("\n"))
    ]
    return "\n".join(["Corpus", *rows])


def as_html(corpus: Corpus) -> str:
    style = 'style="text-align: left; vertical-align: top; white-space: pre-line"'
    rows = (f"<tr><th {style}>{escape(a)}</th><td {style}>{escape(b)}</td></tr>" for a, b in _lines(corpus))
    return f"<table><caption>Corpus</caption>{''.join(rows)}</table>"
