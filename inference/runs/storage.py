"""A run as plain data and arrays. `docs/format.md` describes the file."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from citezoo.corpus import Corpus
from citezoo.corpus.archive import read_archive, write_archive
from citezoo.inference.engines import SHARDED
from citezoo.inference.runs.record import Record
from citezoo.inference.runs.run import Run
from citezoo.inference.runs.schema import Schema
from citezoo.inference.runs.settings import Schedule, Settings
from citezoo.inference.structure import Arrays
from citezoo.models.priors import priors_from_plain, priors_to_plain

KIND, VERSION = "fit", 1
SPARSE_PARTS = ("data", "indices", "indptr")


def corpus_file(corpus: Corpus) -> str:
    """Named by its content, so that replacing a fit never leaves it beside the wrong corpus."""
    return f"corpus-{corpus.fingerprint}.npz"


def plain_settings(settings: Settings) -> dict[str, Any]:
    return vars(settings) | {"priors": priors_to_plain(settings.priors)}


def write_run(run: Run, path: Path) -> None:
    arrays: Arrays = {}
    header = {
        "corpus": corpus_file(run.corpus),
        "settings": plain_settings(run.settings),
        "schedule": asdict(run.schedule),
        "schema": asdict(run.schema),
        "warmup": run.warmup,
        "versions": run.versions,
        "chains": [_pack(record, str(number), arrays) for number, record in enumerate(run.records)],
    }
    write_archive(path, KIND, VERSION, header, arrays)


def read_run(path: Path) -> Run:
    with read_archive(path, KIND, VERSION, _is_sharded) as (header, arrays):
        settings = Settings(
            **header["settings"] | {"priors": priors_from_plain(header["settings"]["priors"])}
        )
        schedule, schema = Schedule(**header["schedule"]), Schema.from_plain(header["schema"])
        records = [_unpack(plain, arrays) for plain in header["chains"]]
        corpus_path = path.with_name(header["corpus"])
    corpus = Corpus.load(corpus_path, memory_map=_is_sharded(header))
    if corpus_file(corpus) != corpus_path.name:
        raise ValueError(f"{corpus_path} is not the corpus that this fit was made from.")
    return Run(corpus, settings, schedule, schema, records, header["warmup"], header["versions"])


def _is_sharded(header: dict[str, Any]) -> bool:
    return header["settings"]["engine"] == SHARDED


def _pack(record: Record, chain: str, arrays: Arrays) -> dict[str, Any]:
    """Move a record's arrays into `arrays`, and return the rest with their names in their place."""

    def put(group: str, values: dict[str, Any]) -> dict[str, str]:
        names = {name: f"{chain}/{group}/{number}" for number, name in enumerate(values)}
        arrays.update({names[name]: np.asarray(value) for name, value in values.items()})
        return names

    def put_sparse(group: str, counts: csr_array) -> dict[str, Any]:
        parts = {part: getattr(counts, part) for part in SPARSE_PARTS}
        narrow = {part: x.astype(np.min_scalar_type(x.max(initial=0))) for part, x in parts.items()}
        return {"shape": counts.shape, **put(group, narrow)}

    groups = {
        group: put(group, getattr(record, group) or {}) for group in ("state", "stats", "draws", "sums")
    }
    snapshots = {
        number: {
            name: put_sparse(f"snapshots/{number}/{n}", counts)
            for n, (name, counts) in enumerate(kept.items())
        }
        for number, kept in record.snapshots.items()
    }
    return vars(record) | groups | {"snapshots": snapshots}


def _unpack(plain: dict[str, Any], arrays: Arrays) -> Record:
    def get(group: str) -> Arrays:
        return {name: arrays[stored] for name, stored in plain[group].items()}

    def get_sparse(stored: dict[str, Any]) -> csr_array:
        data, *places = (arrays[stored[part]] for part in SPARSE_PARTS)
        counts = csr_array((np.array(data), *(x.astype(np.int32) for x in places)), tuple(stored["shape"]))
        counts.check_format()
        return counts

    return Record(
        labels=np.array(plain["labels"]),
        sweeps=plain["sweeps"],
        state=get("state") or None,
        warmup_lp=plain["warmup_lp"],
        stats={name: values.tolist() for name, values in get("stats").items()},
        draws={name: list(values) for name, values in get("draws").items()},
        sums=get("sums"),
        summed=plain["summed"],
        snapshots={
            int(number): {name: get_sparse(stored) for name, stored in kept.items()}
            for number, kept in plain["snapshots"].items()
        },
    )
