"""Cut a corpus into shards, and learn the model's structure from the workers that hold them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import cycle, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from citezoo.corpus import Corpus
from citezoo.corpus.files import StrPath
from citezoo.inference.cluster import shard
from citezoo.inference.structure import Arrays, Structure, Table, UnsupportedModelError

# Laying a shard out takes some 25 bytes a token for a moment. Each shard's sweep reads all the tables.
SHARD_TOKENS = 2**24


@dataclass(frozen=True, kw_only=True)
class ShardedStructure(Structure):
    """A model whose tokens are with the workers. Its `groups` are only a sample."""

    client: Any
    shards: list[Any]
    """A future for each `Shard`."""
    documents: list[range]
    sizes: list[int]
    """How many tokens each has."""
    scratch: TemporaryDirectory
    usages: Arrays = field(repr=False)
    checksum: str

    @property
    def tokens(self) -> int:
        return sum(self.sizes)

    def usage(self, table: str) -> NDArray[np.int64]:
        return self.usages[table]

    def digest(self) -> str:
        return self.checksum


def default_shards(corpus: Corpus, client: Any) -> int:
    """As many for each thread of the cluster."""
    client.wait_for_workers(1)
    threads = sum(client.nthreads().values())
    return threads * max(1, -(-len(corpus.words) // (threads * SHARD_TOKENS)))


def read_in_shards(
    trace: Callable[[Corpus], Structure], corpus: Corpus, shards: int, client: Any, scratch: StrPath | None
) -> ShardedStructure:
    folder = TemporaryDirectory(prefix="citezoo-", dir=scratch and Path(scratch).expanduser().absolute())
    source, runs, futures = _share(corpus, Path(folder.name)), _cut(corpus, shards), []
    client.wait_for_workers(1)
    for (number, documents), worker in zip(enumerate(runs), cycle(sorted(client.nthreads()))):
        arguments = source, trace, documents, Path(folder.name, f"order-{number}.npy")
        futures.append(
            client.submit(shard.lay_out, *arguments, workers=[worker], allow_other_workers=True, **shard.TASK)
        )
    summaries = client.gather(client.map(shard.summarise, futures))

    tables = reduce(_merge_tables, (each.sample.tables for each in summaries))
    return ShardedStructure(
        model=summaries[0].sample.model,
        topics=summaries[0].sample.topics,
        tables={name: shard.with_corpus(table, corpus) for name, table in tables.items()},
        groups=tuple(group for each in summaries for group in each.sample.groups),
        parameters=summaries[0].sample.parameters,
        corpus=corpus,
        client=client,
        shards=futures,
        documents=runs,
        sizes=[each.tokens for each in summaries],
        scratch=folder,
        usages={
            name: np.sum([s.usage[name] for s in summaries if name in s.usage], axis=0) for name in tables
        },
        checksum=f"{crc32(''.join(each.digest for each in summaries).encode()):08x}",
    )


def _cut(corpus: Corpus, shards: int) -> list[range]:
    """Runs of documents with about equal numbers of tokens, and none without any."""
    cuts = np.searchsorted(corpus.offsets, np.arange(1, shards) * len(corpus.words) / shards)
    offsets, first = np.unique(corpus.offsets[cuts], return_index=True)
    inner = cuts[first][(offsets > 0) & (offsets < len(corpus.words))].tolist()
    return [range(start, stop) for start, stop in pairwise([0, *inner, len(corpus)])]


def _share(corpus: Corpus, folder: Path) -> shard.Source:
    """Put the corpus where the workers can read it. Words that are mapped from a file stay there."""
    if not len(corpus.words):
        raise ValueError("The corpus has no tokens to cut into shards.")
    source = shard.Source(folder / "skeleton.corpus", folder / "places.npz", folder / "words.bin", 0)
    no_text: dict[str, Any] = {"words": [], "offsets": np.zeros_like(corpus.offsets), "mentions": []}
    replace(corpus, **no_text).save(source.skeleton)
    np.savez(source.places, offsets=corpus.offsets, mentions=corpus.mentions)
    mapped = corpus.words.base
    if isinstance(mapped, np.memmap) and mapped.shape == corpus.words.shape and mapped.filename:
        return source._replace(words=Path(mapped.filename), first_byte=mapped.offset)
    corpus.words.tofile(source.words)
    return source


def _merge_tables(tables: dict[str, Table], others: dict[str, Table]) -> dict[str, Table]:
    for name in tables.keys() & others.keys():
        ours, theirs = tables[name], others[name]
        if ours.items != theirs.items or not np.array_equal(ours.concentration, theirs.concentration):  # type: ignore[arg-type]
            reason = "has a prior that depends on the texts, of which a shard sees only its own"
            raise UnsupportedModelError(ours.site, reason, "The sharded engine", ("gibbs",))
    return tables | others
