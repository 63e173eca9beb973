"""LDA with the same fixed priors in each library, through its public call.

Each function gets the documents as lists of words. It times the fit, and not the building of the
library's own corpus. Libraries are imported where they are used, so that each has its own peak memory.
"""

import re
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.processes import megabytes

ALPHA, BETA = 0.1, 0.01

Documents = list[list[str]]


class Settings(NamedTuple):
    topics: int
    sweeps: int
    threads: int
    seed: int


class Fitted(NamedTuple):
    seconds: float
    log_joint: float
    """For each token, after the last sweep."""
    words: list[str]
    topic_words: NDArray
    """Words × topics."""


def with_citezoo(documents: Documents, topics: int, sweeps: int, threads: int, seed: int) -> Fitted:
    """Half of the sweeps are draws, with all that a draw records."""
    import citezoo

    corpus, priors = citezoo.Corpus.from_tokens(documents), {"doc_topics": ALPHA, "topic_words": BETA}
    schedule = {"chains": 1, "warmup": sweeps // 2, "draws": sweeps - sweeps // 2, "seed": seed}
    started = time.perf_counter()
    posterior = citezoo.fit("lda", corpus, topics, priors=priors, threads=threads, **schedule).posterior
    seconds, log_joint = time.perf_counter() - started, posterior.stats["lp"][0, -1] / len(corpus.words)
    return Fitted(seconds, log_joint, list(corpus.vocabulary), posterior.tables["topic_words"][0])


def with_tomotopy(documents: Documents, topics: int, sweeps: int, threads: int, seed: int) -> Fitted:
    import tomotopy

    model = tomotopy.LDAModel(k=topics, alpha=ALPHA, eta=BETA, seed=seed)
    model.optim_interval = 0
    for document in documents:
        model.add_doc(document)
    started = time.perf_counter()
    model.train(sweeps, workers=threads)
    seconds = time.perf_counter() - started
    table = np.column_stack([model.get_topic_word_dist(topic) for topic in range(topics)])
    return Fitted(seconds, model.ll_per_word, list(model.used_vocabs), table)


def with_topica(documents: Documents, topics: int, sweeps: int, threads: int, seed: int) -> Fitted:
    """With its checks and its extra draws turned off."""
    import topica

    corpus = topica.Corpus.from_documents(documents)
    priors = {"alpha_sum": ALPHA * topics, "beta": BETA, "optimize_interval": 0}
    model = topica.LDA(topics, seed=seed, num_threads=threads, **priors)
    quiet = {"progress": False, "keep_theta_draws": False, "check_every": sweeps + 1}
    started = time.perf_counter()
    model.fit(corpus, iters=sweeps - 1, num_samples=1, sample_interval=1, **quiet)
    seconds, log_joint = time.perf_counter() - started, model.log_likelihood() / sum(map(len, documents))
    return Fitted(seconds, log_joint, list(model.vocabulary), np.asarray(model.topic_word).T)


def with_mallet(documents: Documents, topics: int, sweeps: int, threads: int, seed: int) -> Fitted:
    """Its command, which includes starting Java. It prints the log joint after every tenth sweep."""
    with TemporaryDirectory() as folder:

        def mallet(line: str) -> str:
            return subprocess.run(
                ["mallet", *line.split()], cwd=folder, check=True, capture_output=True, text=True
            ).stderr

        Path(folder, "texts").write_text("".join(f"0 0 {' '.join(words)}\n" for words in documents))
        mallet(r"import-file --input texts --output corpus --keep-sequence --token-regex \S+")
        started = time.perf_counter()
        log = mallet(
            f"train-topics --input corpus --num-topics {topics} --alpha {ALPHA * topics} --beta {BETA} "
            f"--num-iterations {sweeps} --num-threads {threads} --random-seed {seed + 1} "
            "--show-topics-interval 0 --word-topic-counts-file counts"
        )
        seconds = time.perf_counter() - started
        rows = [line.split()[1:] for line in Path(folder, "counts").read_text().splitlines()]
    table = np.full((len(rows), topics), BETA)
    for row, (_, *pairs) in zip(table, rows, strict=True):
        for topic, count in (map(int, pair.split(":")) for pair in pairs):
            row[topic] += count
    log_joint = float((re.findall(r"LL/token: (\S+)", log) or ["nan"])[-1])
    return Fitted(seconds, log_joint, [word for word, *_ in rows], table / table.sum(axis=0))


def with_gensim(documents: Documents, topics: int, sweeps: int, threads: int, seed: int) -> Fitted:
    """Variational, so it has no log joint. A pass stands for ten sweeps."""
    from gensim.corpora import Dictionary
    from gensim.models import LdaModel

    words = Dictionary(documents)
    bags, passes = [words.doc2bow(document) for document in documents], -(-sweeps // 10)
    started = time.perf_counter()
    model = LdaModel(
        bags, topics, words, passes=passes, alpha=ALPHA, eta=BETA, eval_every=None, random_state=seed
    )
    return Fitted(
        time.perf_counter() - started, np.nan, [words[n] for n in range(len(words))], model.get_topics().T
    )


LIBRARIES = {
    "citezoo": with_citezoo,
    "tomotopy": with_tomotopy,
    "topica": with_topica,
    "mallet": with_mallet,
    "gensim": with_gensim,
}


def climb(library: str, documents: Documents, ladder: list[Settings]) -> tuple[list[Fitted], float]:
    """One fit for each rung, after a tiny one that loads the library, and the peak memory."""
    LIBRARIES[library](documents[:20], *ladder[0]._replace(topics=40, sweeps=60))
    return [LIBRARIES[library](documents, *settings) for settings in ladder], megabytes()
