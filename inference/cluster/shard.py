"""What a worker does with one shard: a run of documents, whose tokens never leave it.

Every function here is a Dask task that can be run again. A shard holds no state of a chain: the
topics lie in files, so another worker can take over at any sweep.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.corpus import Corpus
from citezoo.inference.gibbs.batches import gather, scatter
from citezoo.inference.gibbs.links import LinkTokens
from citezoo.inference.gibbs.plan import Plan
from citezoo.inference.gibbs.state import check_limits
from citezoo.inference.gibbs.sweep import new_scratch, sweep
from citezoo.inference.gibbs.tables import CountTables
from citezoo.inference.runs.footprints import MOST_TOKENS
from citezoo.inference.structure import (
    DOC_TOPICS,
    TOPIC_LINKS,
    TOPIC_WORDS,
    Arrays,
    Group,
    Structure,
    Table,
    UnsupportedModelError,
)
from citezoo.inference.updates import Updates, family_updates

Counts = dict[str, csr_array]

# A passing fault must not end a run. On Python 3.11, `np.load` in two threads at once has one.
TASK = {"pure": False, "retries": 3}


class Source(NamedTuple):
    """Where the workers find a corpus."""

    skeleton: Path
    """The corpus without its texts."""
    places: Path
    """Its offsets and mentions."""
    words: Path
    first_byte: int

    def read(self, documents: range) -> Corpus:
        """The corpus in which only these documents have their texts."""
        skeleton = Corpus.load(self.skeleton)
        with np.load(self.places) as places:
            offsets, mentions = places["offsets"], places["mentions"]
        start, stop = offsets[[documents.start, documents.stop]]
        words = np.fromfile(self.words, np.int32, stop - start, offset=self.first_byte + 4 * start)
        mentions = mentions[_within(skeleton.links[mentions[:, 0], 0], documents)]
        return replace(skeleton, words=words, offsets=offsets.clip(start, stop) - start, mentions=mentions)


class Summary(NamedTuple):
    """What the client learns of a shard."""

    sample: Structure
    """The model, with the tokens of only a few documents."""
    tokens: int
    usage: Arrays
    digest: str


@dataclass(frozen=True)
class Shard:
    plan: Plan
    """Its table of mixtures has only the shard's own rows. All other tables are held."""
    documents: range
    order: Path
    """The plan's order, which is needed only at a checkpoint."""
    links: LinkTokens | None
    summary: Summary

    def __sizeof__(self) -> int:
        """By this, Dask brings the tasks to the shard."""
        return sum(job.task.rows.nbytes for job in self.plan.jobs)


def lay_out(source: Source, trace: Callable[[Corpus], Structure], documents: range, order: Path) -> Shard:
    structure = trace(source.read(documents))
    held = _held_tables(structure)
    structure = _own_part(structure, documents)
    usage = {name: structure.usage(name) for name in structure.tables}
    summary = Summary(_sample(structure, documents), structure.tokens, usage, structure.digest())
    links, structure = LinkTokens.of(structure), _renumbered(structure, documents)
    plan = Plan(structure, held, blocks=1, citing_sweeps=1)
    links = links and links.in_order_of(plan)
    np.save(order, plan.order)
    plan.forget_model()
    return Shard(plan, documents, order, links, summary)


def summarise(shard: Shard) -> Summary:
    return shard.summary


def begin(shard: Shard, given: Path | None, seed: list[int], topics: Path) -> Counts:
    """Write a chain's first topics: those `given` in the model's order, or random ones."""
    plan, rng = shard.plan, np.random.default_rng(seed)
    if given:
        first = gather(np.load(given).astype(np.uint16), np.load(shard.order))
    else:
        first = rng.integers(plan.structure.topics, size=shard.summary.tokens, dtype=np.uint16)
    np.save(topics, first)
    return _counts(CountTables(plan, first, dict.fromkeys(plan.structure.tables, np.ones((1, 1)))))


def sweep_shard(shard: Shard, files: dict[str, Path], seed: list[int], before: Path, after: Path) -> Counts:
    """`files` hold each table's value or, for the documents' mixtures, their concentration."""
    plan, topics, rng = shard.plan, np.load(before), np.random.default_rng(seed)
    values = {name: np.load(files[name], "r") for name in plan.structure.tables}
    if len(values.get(DOC_TOPICS, ())) > 1:
        values[DOC_TOPICS] = values[DOC_TOPICS][shard.documents.start : shard.documents.stop]
    tables = CountTables(plan, topics, values)
    scale, scratch = (np.arange(plan.width) < tables.size).astype(np.float32), new_scratch(plan.width)
    for task, span in plan.jobs:
        sweep(tables.weights, task, topics[span], scale, int(rng.integers(2**63)), scratch)
    tables.check_exact()
    np.save(after, topics)
    return _counts(tables)


def assignments(shard: Shard, topics: Path) -> NDArray:
    """In the model's order."""
    kind = np.min_scalar_type(shard.plan.structure.topics - 1)
    return scatter(np.load(topics).astype(kind), np.load(shard.order))


def link_topics(shard: Shard, topics: Path) -> csr_array | None:
    return shard.links.count(np.load(topics, "r")) if shard.links else None


def _counts(tables: CountTables) -> Counts:
    return {name: tables.counts(name) for name in tables.specs}


def _held_tables(structure: Structure) -> frozenset[str]:
    """Those that a shard's sweep only reads. A model or prior that shards cannot run is refused."""
    if structure.parts:
        raise _refusal(structure.parts[0].site, "ties documents together")
    structure.require_plain()
    check_limits(structure)
    updates, left_over = family_updates(structure)
    for site in sorted(left_over):
        reason = "needs Hamiltonian steps, which run the model on the whole corpus"
        raise UnsupportedModelError(site, reason, "The sharded engine", ("gibbs",))
    return Updates(structure, updates).held.union(structure.tables.keys() - {DOC_TOPICS})


def _own_part(structure: Structure, documents: range) -> Structure:
    """Keep the tokens of these documents. Every shard sees all the links, for instance."""
    groups = []
    for group in structure.groups:
        is_own = _within(_owners(group, structure), documents)
        if group.items(TOPIC_WORDS) is not None and not is_own.all():
            raise _refusal(group.mixture.site, "gives one document the words of another")
        groups.append(group if is_own.all() else group.select(is_own))
    return replace(structure, groups=tuple(filter(len, groups)))


def _owners(group: Group, structure: Structure) -> NDArray:
    """Each token's document: the one whose mixture it reads or, in a pool, the one that it lands in."""
    is_pool = structure.tables[group.mixture.table].items == 1 and group.mixture.table != DOC_TOPICS
    if (owners := group.items(TOPIC_LINKS if is_pool else DOC_TOPICS)) is None:
        raise _refusal(group.mixture.site, "has tokens that belong to no document")
    return owners


def _within(rows: NDArray, documents: range) -> NDArray[np.bool_]:
    return (documents.start <= rows) & (rows < documents.stop)


def _refusal(site: str, reason: str) -> UnsupportedModelError:
    return UnsupportedModelError(
        site, f"{reason}, so the shards are not independent", "The sharded engine", ("gibbs",)
    )


def _sample(structure: Structure, documents: range) -> Structure:
    """Plain data: all tokens of documents spread over the shard, for the probes and predictive checks."""
    step = 1 + structure.tokens // MOST_TOKENS
    is_chosen = (np.arange(documents.stop) - documents.start) % step == 0
    groups = [group.select(gather(is_chosen, _owners(group, structure))) for group in structure.groups]
    tables = {name: with_corpus(table, None) for name, table in structure.tables.items()}
    return Structure(_no_model, structure.topics, tables, tuple(filter(len, groups)), structure.parameters)


def with_corpus(table: Table, corpus: Any) -> Table:
    """With only its declared prior, which sees this corpus."""
    infer = {key: value for key, value in table.infer.items() if key in ("prior", "layout")}
    if "layout" in infer:
        infer["layout"] = replace(infer["layout"], corpus=corpus)
    return replace(table, infer=infer)


def _renumbered(structure: Structure, documents: range) -> Structure:
    """With a table of mixtures for only these documents, and without the priors, which the client sends."""
    groups = [
        replace(group, mixture=replace(group.mixture, item=group.mixture.item - np.int32(documents.start)))
        if group.mixture.table == DOC_TOPICS
        else group
        for group in structure.groups
    ]
    tables = {name: replace(table, concentration=None, infer={}) for name, table in structure.tables.items()}
    if DOC_TOPICS in tables:
        tables[DOC_TOPICS] = replace(tables[DOC_TOPICS], items=len(documents))
    return Structure(_no_model, structure.topics, tables, tuple(groups), ())


def _no_model() -> None:
    """Stands in for the model, which would keep the whole corpus alive."""
