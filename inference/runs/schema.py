"""What a run's arrays mean, as plain data. It lets a saved fit open without its model."""

from dataclasses import dataclass
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from citezoo.inference.engine import Dims, Engine, Method
from citezoo.inference.parts.reading import describe
from citezoo.inference.runs.footprints import Footprint, take_footprints
from citezoo.inference.runs.probes import Probe, choose_probes, summary_dims
from citezoo.inference.structure import DOC_TOPICS, TOPIC_WORDS, Structure
from citezoo.models.priors import as_prior

# Of a larger matrix, such as the covariance of many topics, only the mean is kept.
LARGEST_DRAWN = 2_500


@dataclass(frozen=True)
class Schema:
    topics: int
    tokens: int
    """How many tokens the model observes. Links count, and so do both copies of a duplicated document."""
    axes: dict[str, str]
    """What the items of each table are."""
    mixtures: tuple[str, ...]
    """The tables whose rows sum to one. In the others, the columns do."""
    dims: Dims
    """The axes of each quantity that a draw keeps."""
    probes: dict[str, Probe]
    classes: NDArray[np.intp]
    """Topics of one class have the same fixed priors, so a chain may swap their labels."""
    pinned: NDArray[np.bool_]
    """Topics to which a prior gives a meaning, such as seed words. They keep their numbers."""
    unread_documents: NDArray[np.intp]
    """Documents with a row in the table of mixtures that no token reads."""
    method: Method
    """See `Engine.method`."""
    doc_site: str
    """What the model itself calls its table of the documents' mixtures."""
    means: Dims
    """The axes of each quantity of which only the mean is kept."""
    parts: dict[str, dict[str, Any]]
    """What the model's "sources", "paths" and "pairs" read, if it has any."""
    coordinates: dict[str, list[str]]
    """The labels that priors give their own axes, such as the names of covariates."""
    footprints: dict[str, Footprint]
    """What the predictive checks compare with, for each table of words or links."""

    @property
    def signature(self) -> str:
        """The table by which topics are recognised."""
        emissions = [name for name in self.axes if name not in self.mixtures]
        return TOPIC_WORDS if TOPIC_WORDS in self.axes else (emissions or list(self.axes))[0]

    @classmethod
    def of(cls, engine: Engine) -> Self:
        structure = engine.structure
        probes, parts = choose_probes(structure), describe(structure)
        coordinates = _coordinates(structure)
        large = {name: dims for name, dims in engine.dims.items() if _is_large(dims, structure, coordinates)}
        return cls(
            topics=structure.topics,
            tokens=structure.tokens or len(structure.corpus.words if structure.corpus else ()) or 1,
            axes={name: table.axis for name, table in structure.tables.items()},
            mixtures=tuple(name for name, table in structure.tables.items() if table.is_mixture),
            dims=summary_dims(probes)
            | {name: dims for name, dims in engine.dims.items() if name not in large},
            probes=probes,
            # A place in a tree sets each topic apart.
            classes=np.arange(structure.topics) if "paths" in parts else _classes(structure),
            pinned=_pinned(structure),
            unread_documents=np.flatnonzero(
                structure.usage(DOC_TOPICS) == 0
                if DOC_TOPICS in structure.tables and structure.groups
                else []
            ),
            method=engine.method,
            means={**engine.means, **large},
            coordinates=coordinates,
            parts=parts,
            footprints=take_footprints(structure),
            doc_site=structure.tables[DOC_TOPICS].site if DOC_TOPICS in structure.tables else DOC_TOPICS,
        )

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        """Undo what JSON does to tuples and arrays."""
        kinds = {"classes": int, "pinned": bool, "unread_documents": int}
        restored: dict[str, Any] = plain | {name: np.array(plain[name], kind) for name, kind in kinds.items()}
        restored["mixtures"] = tuple(plain["mixtures"])
        for key in ("dims", "means"):
            restored[key] = {name: tuple(dims) for name, dims in plain[key].items()}
        restored["probes"] = {
            name: Probe(mixture, np.array(rows), emission, np.array(items))
            for name, (mixture, rows, emission, items) in plain["probes"].items()
        }
        restored["footprints"] = {n: Footprint.from_plain(x) for n, x in plain["footprints"].items()}
        return cls(**restored)


def _coordinates(structure: Structure) -> dict[str, list[str]]:
    declared = (table.infer for table in structure.tables.values() if "layout" in table.infer)
    return {
        dim: x for each in declared for dim, x in as_prior(each["prior"]).coordinates(each["layout"]).items()
    }


def _is_large(dims: tuple[str, ...], structure: Structure, coordinates: dict[str, list[str]]) -> bool:
    sizes = [structure.topics if dim.endswith("topic") else len(coordinates.get(dim, ())) for dim in dims]
    return len(dims) > 1 and prod(sizes) > LARGEST_DRAWN


def _topic_priors(structure: Structure) -> list[NDArray]:
    """The fixed concentrations that differ between topics."""
    return [prior for prior in structure.concentrations.values() if prior.shape[1] > 1]


def _classes(structure: Structure) -> NDArray[np.intp]:
    seen: dict[tuple[bytes, ...], int] = {}
    priors = _topic_priors(structure)
    keys = (tuple(prior[:, topic].tobytes() for prior in priors) for topic in range(structure.topics))
    return np.array([seen.setdefault(key, len(seen)) for key in keys])


def _pinned(structure: Structure) -> NDArray[np.bool_]:
    """Topics whose prior favours some items in a way that the other topics' priors do not."""
    pinned = np.zeros(structure.topics, bool)
    for prior in _topic_priors(structure):
        above_the_rest = prior / prior.min(axis=1, keepdims=True)
        pinned |= ~np.isclose(above_the_rest, above_the_rest[0]).all(axis=0)
    return pinned
