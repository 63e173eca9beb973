"""`citezoo.fit`."""

from collections.abc import Sequence
from typing import Any

from citezoo.corpus import Corpus
from citezoo.corpus.files import StrPath
from citezoo.facade import Fit, finish
from citezoo.inference.runs.folder import CHECKPOINT_SECONDS, FitFolder, load_run
from citezoo.inference.runs.settings import Schedule
from citezoo.inference.sampling import prepare, resume
from citezoo.models import Model
from citezoo.models.lookup import find_model
from citezoo.models.priors import Priors

POINTWISE_WORDS = 2_000


def fit(
    model: str | Model,
    corpus: Corpus,
    topics: int = 20,
    *,
    priors: Priors | None = None,
    chains: int = Schedule.chains,
    warmup: int | None = None,
    draws: int = Schedule.draws,
    thin: int = 1,
    seed: int = 0,
    threads: int | None = None,
    engine: str = "auto",
    keep: Sequence[str] = (),
    log_likelihood: bool | int = False,
    out: StrPath | None = None,
    overwrite: bool = False,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
    progress: bool | None = None,
    **options: Any,
) -> Fit:
    """Fit a model to a corpus. Ctrl-C returns the draws so far.

    >>> corpus = Corpus.from_tokens([["a", "b"], ["b"]], links=[(0, 1)])
    >>> fit("link-lda", corpus, topics=3, warmup=10, draws=20).mixtures().shape
    (2, 3)

    Args:
        model: A name from the zoo, or a NumPyro function of `(corpus, topics)`.
        priors: A prior for each table that should not have the default. A number is a symmetric Dirichlet.
        warmup: Sweeps before the first draw. By default, until the log joint stops rising.
        draws: Draws for each chain.
        thin: Sweeps for each draw.
        threads: By default the chains share all cores. Give twice `chains` or more to split each chain too.
        engine: By default the fastest that is exact for the model and its priors.
        keep: Tables to keep whole in every draw.
        log_likelihood: Keep the pointwise log-likelihood, for ArviZ's `loo`, of 2,000 words or of this many.
        out: A folder for checkpoints and the result. The same call resumes from it.
        overwrite: Start afresh, and replace whatever fit `out` holds.
        checkpoint_seconds: The least time between checkpoints.
        progress: Whether to show a progress bar. By default terminals and notebooks get one.
        options: `max_warmup`; `client`, a Dask client whose workers then run the chains; and the model's or
            the engine's own keywords.
    """
    schedule = {"chains": chains, "warmup": warmup, "draws": draws, "thin": thin, "seed": seed, "keep": keep}
    options |= schedule | {
        "log_likelihood": POINTWISE_WORDS if log_likelihood is True else log_likelihood or 0
    }
    function = find_model(model)
    runner = prepare(function, corpus, topics, priors=priors, engine=engine, threads=threads, **options)
    if out is None:
        return finish(runner, function, progress)
    with FitFolder(out) as folder:
        if not overwrite and (saved := folder.saved_part_of(runner.run)):
            if saved.finished:
                return Fit(saved, function, out)
            saved.corpus, runner.run = corpus, saved
        return finish(runner, function, progress, folder, checkpoint_seconds)


def extend_folder(out: StrPath, draws: int | None = None, warmup: int = 0, **resources: Any) -> Fit:
    """`Fit.extend` for a saved fit, in place and with checkpoints."""
    with FitFolder(out, must_hold_fit=True) as folder:
        return finish(resume(load_run(out).extended(draws, warmup), **resources), None, None, folder)
