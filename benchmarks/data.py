"""The corpora that the benchmarks read, and fits that they share.

CITEZOO_DATA is the folder of the raw corpora, CITEZOO_AAN that of the ACL Anthology Network, and
CITEZOO_WORK the folder in which read corpora and finished fits are kept.
"""

import os
from hashlib import sha256
from pathlib import Path

import numpy as np
import platformdirs

import citezoo

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks/results"
DATA = Path(os.environ.get("CITEZOO_DATA", ROOT.parent / "shared/data"))
WORK = Path(os.environ.get("CITEZOO_WORK", platformdirs.user_cache_path("citezoo") / "benchmarks"))

SOURCES = {
    "scipy": "scipy",
    "peps": DATA / "peps.tar.xz",
    "cora": DATA / "linqs/cora.zip",
    "citeseer": DATA / "linqs/citeseer-doc-classification.zip",
    "webkb": DATA / "webkb.tar.xz",
    "aan": Path(os.environ.get("CITEZOO_AAN", "~/.cache/aan")).expanduser(),
}


def corpus(name: str, keep_references: bool = False) -> citezoo.Corpus:
    """One of `SOURCES`, which is read from its raw files only once."""
    saved = WORK / f"{name}{'-with-references' * keep_references}.corpus"
    if not saved.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        citezoo.load(SOURCES[name], keep_references=keep_references).save(saved)
    return citezoo.load(saved)


def aan_sample(papers: int) -> citezoo.Corpus:
    """So many papers of AAN at random, with the links among them."""
    whole = corpus("aan")
    return whole.subset(np.sort(np.random.default_rng(0).choice(len(whole), papers, replace=False)))


def cached_fit(model: str, corpus: citezoo.Corpus, topics: int, **settings: object) -> citezoo.Fit:
    """`citezoo.fit`, which is resumed or reopened if it was asked for before."""
    key = sha256(repr((corpus.fingerprint, sorted(settings.items()))).encode()).hexdigest()[:12]
    return citezoo.fit(model, corpus, topics, out=WORK / "fits" / f"{model}-{topics}-{key}", **settings)
