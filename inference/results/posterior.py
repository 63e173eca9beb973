"""A run's result, with every chain's topics under one numbering."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from hashlib import sha256
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.corpus import Corpus, Query
from citezoo.inference.results.new_documents import FoldIn, fold_ins
from citezoo.inference.runs.alignment import MATCH, cosines, match_topics, relabel, relabel_counts, row_blocks
from citezoo.inference.runs.record import DOC_PRIOR, LOG_LIKELIHOOD, TABLE_DIMS, Record, Snapshot
from citezoo.inference.runs.run import Run
from citezoo.inference.runs.schema import Schema
from citezoo.inference.runs.settings import Schedule, Settings
from citezoo.inference.structure import DOC_TOPICS, TOPIC_LINKS, TOPIC_WORDS, Arrays
from citezoo.models.authors import Authorship


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """Topics are numbered as in the `best` chain, the largest first; those with seeds keep their numbers.

    Topic k of another chain is the one paired with it, and may be a different topic altogether:
    see `similarity`. So pool the chains' predictions, and use `consensus` to show a table.
    """

    corpus: Corpus
    settings: Settings
    schedule: Schedule
    schema: Schema
    versions: dict[str, str]
    warmup: int
    """The sweeps that the warm-up took."""
    tables: Arrays
    """Each table's posterior mean, as chains × items × topics."""
    draws: Arrays
    """Chains × draws × the axes in `schema.dims`."""
    stats: Arrays
    """Chains × draws."""
    warmup_lp: NDArray
    """The log joint every `TRACE_EVERY` sweeps of the warm-up, as chains × records."""
    snapshots: tuple[tuple[Snapshot, ...], ...]
    """Each chain's own, under its recorded labels. `counts` reads them."""
    numbering: list[NDArray]
    """For each chain, its recorded topic under each final number."""
    best: int
    """The chain with the highest mean log joint."""
    means: Arrays
    """Chains × the axes in `schema.means`."""

    @classmethod
    def of(cls, run: Run) -> Self:
        if run.warmup is None or not run.draws:
            raise ValueError("The run was stopped before its first draw. `extend` continues it.")
        schema, records = run.schema, run.records
        kept, traced = run.draws, min(len(record.warmup_lp) for record in records)
        stats = {
            name: np.array([record.stats[name][:kept] for record in records]) for name in records[0].stats
        }
        best = int(np.argmax(stats["lp"].mean(axis=1)))
        numbering = _numbering(records, best, schema)
        chains = list(zip(records, numbering, strict=True))

        tables = {name: np.empty((len(records), *x.shape), np.float32) for name, x in records[0].sums.items()}
        for name, table in tables.items():
            for chain, (record, labels) in enumerate(chains):
                total, axes = record.sums[name], schema.means.get(name, TABLE_DIMS)
                for rows in [slice(None)] if name in schema.means else row_blocks(total):
                    np.divide(relabel(total[rows], axes, labels), record.summed, out=table[chain, rows])
        means = {name: tables.pop(name) for name in schema.means}
        dims = schema.dims | {LOG_LIKELIHOOD: ()}
        draws = {
            name: np.array(
                [relabel(np.array(r.draws[name][:kept]), dims.get(name, TABLE_DIMS), to) for r, to in chains]
            )
            for name in records[0].draws
        }
        snapshots = tuple(tuple(record.snapshots.values()) for record in records)
        warmup_lp = np.array([record.warmup_lp[:traced] for record in records])
        asked = run.corpus, run.settings, run.schedule, schema, run.versions, run.warmup
        return cls(*asked, tables, draws, stats, warmup_lp, snapshots, numbering, best, means)

    @property
    def chains(self) -> int:
        return len(self.stats["lp"])

    @property
    def topics(self) -> int:
        return self.schema.topics

    @cached_property
    def fingerprint(self) -> str:
        """A hash that ties what is derived from this posterior, such as a trained ranker, to it."""
        traces = self.stats["lp"].tobytes() + self.draws["topic_shares"].tobytes()
        return sha256(self.corpus.fingerprint.encode() + traces).hexdigest()[:32]

    @cached_property
    def similarity(self) -> NDArray:
        """The cosine of each chain's topics with the best chain's, as chains × topics."""
        table = self.tables[self.schema.signature]
        return np.array([cosines(table[self.best], other) for other in table]).clip(max=1)

    @property
    def found(self) -> NDArray[np.bool_]:
        """Whether each chain found each topic, as chains × topics."""
        return self.similarity >= MATCH

    @property
    def stability(self) -> NDArray:
        """The share of the chains that found each topic."""
        return self.found.mean(axis=0)

    def consensus(self, per_chain: NDArray) -> NDArray:
        """Average chains × … × topics, each topic over only the chains that found it."""
        found = self.found
        return np.einsum("c...k,ck->...k", per_chain, (found / found.sum(axis=0)).astype(np.float32))

    def consensus_mixtures(self, per_chain: NDArray) -> NDArray:
        """As `consensus`, for values that sum to one over the topics."""
        mixtures = self.consensus(per_chain)
        return mixtures / mixtures.sum(axis=-1, keepdims=True)

    @cached_property
    def shares(self) -> NDArray:
        """The share of the tokens that each topic has."""
        return self.consensus_mixtures(self.draws["topic_shares"].mean(axis=1))

    def table(self, name: str) -> NDArray[np.float32]:
        """The consensus of one table, as items × topics."""
        if name == DOC_TOPICS:
            return self.consensus_mixtures(self.doc_topics)
        if name not in self.schema.axes:
            raise ValueError(
                f"{self.settings.model} has no table {name!r}. It has {', '.join(self.schema.axes)}."
            )
        return (self.consensus_mixtures if name in self.schema.mixtures else self.consensus)(
            self.tables[name]
        )

    def counts(self, name: str, chain: int) -> list[csr_array]:
        """A table's counts as items × topics, at a few of a chain's draws. Only Gibbs engines keep them."""
        kept = (snapshot[name] for snapshot in self.snapshots[chain] if name in snapshot)
        return [relabel_counts(counts, self.numbering[chain], np.int32) for counts in kept]

    def item_names(self, name: str) -> Sequence:
        """What each item of a table is called: words, ids of documents, names of authors, or else numbers."""
        axis = "document" if name == DOC_TOPICS else self.schema.axes[name]
        return self.axis_names(axis, len(self.corpus) if name == DOC_TOPICS else self.tables[name].shape[1])

    def axis_names(self, axis: str, size: int) -> Sequence:
        known = {"word": self.corpus.vocabulary, "document": self.corpus.ids, "cited": self.corpus.ids}
        if axis == "author" and any(self.corpus.authors):
            known[axis] = Authorship.of(self.corpus).names
        return known[axis] if len(known.get(axis, ())) == size else range(size)

    @cached_property
    def doc_prior(self) -> NDArray[np.float32]:
        """The Dirichlet of a typical document, as chains × topics. `infer` adds what else the prior knows."""
        if DOC_PRIOR in self.tables:
            return self.tables[DOC_PRIOR][:, 0]
        # Other priors are matched by the mean and the spread of the fitted mixtures.
        known = self.tables | self.means
        mixtures = known[DOC_TOPICS if DOC_TOPICS in known else self.schema.mixtures[-1]]
        mean, spread = mixtures.mean(axis=1), mixtures.var(axis=1).sum(axis=1, keepdims=True)
        strength = (mean * (1 - mean)).sum(axis=1, keepdims=True) / np.maximum(spread, 1e-6) - 1
        return np.maximum(mean * strength.clip(0.1, 1e3), 1e-6).astype(np.float32)

    @cached_property
    def doc_topics(self) -> NDArray[np.float32]:
        """Every document's mixture, as chains × documents × topics.

        A document that the model gives no mixture, such as one that is only cited in the PLSA
        variants, is treated as a new one.
        """
        if DOC_TOPICS in self.means:
            return self.means[DOC_TOPICS]
        mixtures = np.zeros((self.chains, len(self.corpus), self.topics), np.float32)
        missing = np.arange(len(self.corpus))
        if DOC_TOPICS in self.tables:
            mixtures[:] = self.tables[DOC_TOPICS]
            missing = self.schema.unread_documents
        mixtures[:, missing] = self.infer([self.corpus.query(row) for row in missing.tolist()])
        return mixtures

    def infer(self, queries: Sequence[Query]) -> NDArray[np.float32]:
        """Mixtures for texts that the fit has not seen, as chains × queries × topics.

        A query's words count, and so do its references if the model has a table of links.
        """
        mixtures = np.empty((self.chains, len(queries), self.topics), np.float32)
        for number, query in enumerate(queries):
            observed = [(TOPIC_WORDS, query.words), (TOPIC_LINKS, query.cites)]
            seen = [
                (self.tables[n], *np.unique(x, return_counts=True)) for n, x in observed if n in self.tables
            ]
            repeats = np.concatenate([times for _, _, times in seen]).astype(np.float32)
            for chain, fold_in in enumerate(self._fold_ins):
                likelihoods = np.concatenate([table[chain, items] for table, items, _ in seen])
                mixtures[chain, number] = fold_in(query, likelihoods, repeats)
        return mixtures

    @cached_property
    def _fold_ins(self) -> list[FoldIn]:
        return fold_ins(self)

    def __getstate__(self) -> dict[str, object]:
        """Closures cannot be sent to another process, and are quickly made again."""
        return {name: value for name, value in vars(self).items() if name != "_fold_ins"}

    def mean(self, name: str) -> NDArray:
        """Each chain's posterior mean of a sampled quantity, such as "doc_topics_covariance"."""
        return self.means[name] if name in self.means else self.draws[name].mean(axis=1, dtype=float)

    def predict(self, table: str, mixtures: NDArray) -> NDArray[np.float32]:
        """Σ_k θ_dk P(item | k), averaged over the chains, as queries × items."""
        chains = zip(mixtures, self.tables[table], strict=True)
        return reduce(np.add, (theta @ phi.T for theta, phi in chains)) / self.chains


def _numbering(records: list[Record], best: int, schema: Schema) -> list[NDArray]:
    order, free = np.arange(schema.topics), np.flatnonzero(~schema.pinned)
    shares = np.mean(records[best].draws["topic_shares"], axis=0)
    order[free] = free[np.argsort(-shares[free], kind="stable")]
    classes = np.where(schema.pinned, np.arange(schema.topics), -1)
    reference = records[best].sums[schema.signature]
    return [
        order if chain == best else match_topics(reference, record.sums[schema.signature], classes)[order]
        for chain, record in enumerate(records)
    ]
