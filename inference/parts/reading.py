"""Take the parts out of a trace, so that the rest reads as a plain model, and put them back."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from citezoo.inference.parts.terms import Term
from citezoo.inference.structure import Structure, UnsupportedModelError
from citezoo.inference.tracing.sites import Site, distribution, latent_sites, named_sites
from citezoo.models import RowCategorical
from citezoo.models.pairs import Pairs
from citezoo.models.sources import FromSource
from citezoo.models.trees import OnPath

REASONS = {
    FromSource: "takes its topic from a source that each token picks",
    OnPath: "keeps to a path that each document takes",
    Pairs: "links pairs of documents",
}


def take_out(trace: dict[str, Site]) -> tuple[tuple[Term, ...], dict[str, Site]]:
    """The parts, and the trace as it would be with no links, no tree and one source for each document."""
    named, latent = named_sites(trace), latent_sites(trace)
    parts, plain = [], dict(trace)
    for site in named:
        if site["type"] != "sample" or not isinstance(fn := distribution(site), tuple(REASONS)):
            continue
        parts.append(part := Term.of(site, latent))
        if isinstance(fn, Pairs):
            del plain[part.site]
            continue
        choice = part["slot" if isinstance(fn, FromSource) else "path"]
        if isinstance(choice, Term):
            plain.pop(choice.site, None)
        plain[part.site] = site | {"fn": _stand_in(fn)}
    return tuple(parts), plain


def _stand_in(fn: Any) -> RowCategorical:
    if isinstance(fn, OnPath):
        return RowCategorical(fn.mixtures, fn.row)
    if fn.own is not None:
        return RowCategorical(fn.own, fn.document)
    return RowCategorical(fn.mixtures, fn.sources.rows[fn.sources.starts[fn.document]])


def put_back(plain: Structure) -> Structure:
    """The whole model. Its parts are `extras`, so an engine that does not know them refuses it."""
    if not plain.parts:
        return plain
    extras = {part.site: reason for kind, reason in REASONS.items() for part in parts_of(plain.parts, kind)}
    groups = tuple(group for group in plain.groups if group.mixture.site not in extras)
    return replace(plain, groups=groups, extras=plain.extras | extras, plain=plain)


def parts_of(parts: Iterable[Term], kind: type) -> list[Term]:
    return [part for part in parts if issubclass(part.kind, kind)]


def source_tables(structure: Structure) -> set[str]:
    """The sites of the tables whose rows are sources. A row of one is not what a document is about."""
    tables = (part[name] for part in parts_of(structure.parts, FromSource) for name in ("mixtures", "own"))
    return {table.site for table in tables if isinstance(table, Term)}


def without_parts(structure: Structure, handled: Iterable[Term | None]) -> Structure:
    """The plain structure, less the parameters that a part's engine will see to."""
    plain, sites = structure.plain or structure, {term.site for term in handled if term}
    return replace(plain, parameters=tuple(name for name in plain.parameters if name not in sites))


def table_name(structure: Structure, term: Term) -> str:
    """What the structure calls a table of mixtures that a part reads."""
    for name, table in structure.tables.items():
        if table.site == term.site and table.is_mixture:
            return name
    raise UnsupportedModelError(term.site, "is not a mixture from which some tokens draw their topics")


def checked_pairs(part: Term, documents: int) -> np.ndarray:
    """The linked pairs. They are checked here, once: compiled code trusts them."""
    pairs = np.asarray(part.observed)
    is_shaped = pairs.ndim == 2 and pairs.shape[1] == 2 and pairs.dtype.kind in "iu" and len(pairs)
    if not is_shaped or pairs.min() < 0 or pairs.max() >= documents or np.any(pairs[:, 0] == pairs[:, 1]):
        raise ValueError(
            f"Site {part.site!r} must observe pairs of different rows from 0 to {documents - 1}."
        )
    return pairs.astype(np.int32)


def describe(structure: Structure) -> dict[str, dict[str, Any]]:
    """What a saved fit must know of the parts, as plain data: for each kind, the names of what it reads."""
    names = {table.site: name for name, table in structure.tables.items()}

    def named(value: Any) -> Any:
        if isinstance(value, tuple):
            return [named(each) for each in value]
        return names.get(value.site, value.site) if isinstance(value, Term) else None

    described = {}
    for key, kind in {"sources": FromSource, "paths": OnPath, "pairs": Pairs}.items():
        for part in parts_of(structure.parts, kind):
            described[key] = {
                role: named(x) for role, x in part.fields.items() if named(x) not in (None, part.site)
            }
            if issubclass(part.kind, Pairs):
                described[key]["kind"] = part.kind.kind
    return described
