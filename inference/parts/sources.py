"""Gibbs sampling for models whose tokens pick a source."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import numpyro.distributions as dist
from numpy.typing import NDArray

from citezoo.corpus import Tokens
from citezoo.inference.engine import INFLUENCE, Dims, Engine, Method
from citezoo.inference.gibbs.plan import stack
from citezoo.inference.gibbs.state import check_limits, first_state
from citezoo.inference.parts.reading import table_name, without_parts
from citezoo.inference.parts.source_chain import SLOTS, SourceChain
from citezoo.inference.parts.source_sweep import Task
from citezoo.inference.parts.terms import Term
from citezoo.inference.pointwise import locate
from citezoo.inference.structure import (
    DOC_TOPICS,
    TOPIC_WORDS,
    Arrays,
    Group,
    Lookup,
    Structure,
    UnsupportedModelError,
)
from citezoo.inference.updates import Updates, choose_updates
from citezoo.models.sources import OWN, SourceChoice, Sources

MAX_SOURCES = 2**16


class Job(NamedTuple):
    """A group of tokens. In a plain one, each row of the mixture is a document and its only source."""

    task: Task
    span: slice
    emission: str
    sources: Sources
    slot_site: str | None
    has_documents: bool
    """Whether `task.document` counts the corpus's documents."""


class SourceGibbs(Engine):
    """Collapsed Gibbs sampling of every token's source and topic together. One thread sweeps a chain."""

    method: Method = "mcmc"

    def __init__(self, structure: Structure, threads: int = 1) -> None:
        parts = {part.site: part for part in structure.parts}
        weights = [_weights(part) for part in structure.parts]
        if len({x.site for x in weights if x}) < sum(map(bool, weights)):
            raise UnsupportedModelError(
                structure.parts[-1].site, "shares its sources' weights with another site"
            )
        self.structure = structure = without_parts(structure, weights)
        structure.require_plain()
        check_limits(structure)
        self.updates = Updates(structure, choose_updates(structure))
        self.dims, self.held = self.updates.dims, self.updates.held
        self.rows = stack({name: table.items for name, table in structure.tables.items()})
        self.spans = stack({group.mixture.site: len(group) for group in structure.groups})
        self.jobs = [self._job(group, parts.get(group.mixture.site)) for group in structure.groups]
        self.word_jobs = [job for job in self.jobs if job.has_documents and job.emission == TOPIC_WORDS]

        self.means: Dims = {}
        if self.word_jobs and DOC_TOPICS not in structure.tables:
            self.means[DOC_TOPICS] = ("document", "topic")
        if any(job.sources.links is not None for job in self.word_jobs):
            self.means[INFLUENCE] = ("link", "topic")

    def _job(self, group: Group, part: Term | None) -> Job:
        structure, site, mixtures = self.structure, group.mixture.site, group.mixture.table
        if len(group.emissions) != 1:
            raise UnsupportedModelError(site, "does not emit exactly one item, in a model with sources")
        if part is None:
            items = structure.tables[mixtures].items
            sources, document = Sources(np.arange(items + 1), np.arange(items)), group.mixture.item
            rows, prior, slot_site = self.rows[mixtures].start + sources.rows, None, None
        else:
            sources, document, slot_site = part["sources"], part["document"], part["slot"].site
            rows, weights = self._source_rows(part), _weights(part)
            prior = _concentration(weights) if weights else None

        [emission] = group.emissions
        task = Task(
            np.array(document, np.int32),
            emission.item + np.int32(self.rows[emission.table].start),
            np.array(sources.starts, np.int64),
            rows.astype(np.int32),
            np.ones(len(rows), np.float32) if prior is None else prior.astype(np.float32),
            np.float32(prior is not None),
        )
        is_document = part is not None or structure.tables[mixtures].axis == "document"
        has_documents = (
            is_document and structure.corpus is not None and len(sources.sizes) == len(structure.corpus)
        )
        return Job(task, self.spans[site], emission.table, sources, slot_site, has_documents)

    def _source_rows(self, part: Term) -> NDArray:
        """Where each source stands among all tables' rows. They are checked here: the sweep trusts them."""
        sources, shared = part["sources"], self.rows[table_name(self.structure, part.latent("mixtures"))]
        if sources.rows.min() < OWN or sources.rows.max() >= shared.stop - shared.start:
            raise ValueError(f"Site {part.site!r} has a source that is not a row of its table.")
        if sources.sizes.max() > MAX_SOURCES:
            raise ValueError(f"A document may have at most {MAX_SOURCES:,} sources.")
        rows = shared.start + sources.rows
        if part["own"] is None:
            return rows
        own = self.rows[table_name(self.structure, part.latent("own"))]
        if own.stop - own.start != len(sources.sizes):
            raise ValueError(f"Site {part.site!r} needs one row of its own mixtures for each document.")
        return np.where(sources.rows == OWN, own.start + sources.owners, rows)

    def start(self, key: NDArray[np.uint32], state: Arrays | None = None) -> SourceChain:
        if state is None:
            state, rng = first_state(self.structure, self.updates, key), np.random.default_rng(key)
            slots = [rng.integers(job.sources.sizes[job.task.document], dtype=np.uint16) for job in self.jobs]
            state[SLOTS] = np.concatenate(slots)
        parameters = dict(state)
        return self.chain(key, parameters.pop("assignments"), parameters)

    def chain(self, key: NDArray[np.uint32], topics: NDArray, parameters: Arrays) -> SourceChain:
        return SourceChain(self, key, topics, parameters)

    def assignments(self, topics: NDArray) -> Arrays:
        return self.structure.by_site(topics)

    def pointwise(self, sample: Tokens) -> Callable[[SourceChain], NDArray]:
        groups = [
            replace(group, mixture=Lookup("", DOC_TOPICS if job.has_documents else "", job.task.document))
            for group, job in zip(self.structure.groups, self.jobs, strict=True)
        ]
        tokens = locate(replace(self.structure, groups=tuple(groups)), sample)
        return lambda chain: chain.leave_out(tokens)


def _weights(part: Term) -> Term | None:
    slot = part.latent("slot")
    if slot.kind is not SourceChoice or slot["sources"] is not part["sources"] or slot.weight is not None:
        raise UnsupportedModelError(part.site, "does not take its source from `pick`")
    return None if slot["weights"] is None else slot.latent("weights")


def _concentration(weights: Term) -> NDArray:
    concentration, rate = weights.prior(dist.Gamma, "concentration", "rate")
    if np.ptp(rate) or not np.all(concentration > 0):
        raise UnsupportedModelError(weights.site, "is not a Dirichlet in the form of `Sources.weights`")
    return concentration
