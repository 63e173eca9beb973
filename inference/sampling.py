"""From a model, a corpus and settings to a runner."""

import inspect
import os
from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from typing import Any

import psutil

from citezoo.corpus import Corpus
from citezoo.corpus.checks import check_choice, whole_number
from citezoo.corpus.files import StrPath
from citezoo.inference.engine import Engine
from citezoo.inference.engines import ENGINES, SHARDED, choose_engine, engine_class, make_engine
from citezoo.inference.results.posterior import Posterior
from citezoo.inference.runs.run import Run
from citezoo.inference.runs.runner import Runner
from citezoo.inference.runs.settings import Schedule, Settings
from citezoo.inference.structure import Structure
from citezoo.inference.tracing.reader import read_structure
from citezoo.models import MODELS, Model
from citezoo.models.lookup import find_model, model_name
from citezoo.models.priors import Priors, checked_priors

# A value stands in its chain, in the chain's record and in the posterior, as a float32.
BYTES_PER_VALUE = 3 * 4

Trace = Callable[[Corpus], Structure]


def sample(model: str | Model, corpus: Corpus, topics: int, **settings: Any) -> Posterior:
    """Fit quietly and return the posterior. The settings are those of `citezoo.fit`."""
    runner = prepare(model, corpus, topics, **settings)
    runner.finish()
    return Posterior.of(runner.run)


def prepare(
    model: str | Model,
    corpus: Corpus,
    topics: int,
    *,
    priors: Priors | None = None,
    engine: str = "auto",
    threads: int | None = None,
    client: Any = None,
    scratch: StrPath | None = None,
    **options: Any,
) -> Runner:
    """Check everything and lay out a new run. `options` belong to the schedule, the model or the engine."""
    check_corpus(corpus)
    check_choice("engine", engine, ["auto", *ENGINES])
    schedule = Schedule(**{f.name: options.pop(f.name) for f in fields(Schedule) if f.name in options})
    function, topics, cores = find_model(model), whole_number("topics", topics, 1), count_cores(threads)
    priors = checked_priors(priors)
    if engine == SHARDED and client and "shards" not in options:
        from citezoo.inference.cluster.splitting import default_shards

        options["shards"] = default_shards(corpus, client)
    trace, engine_options = _bind(function, topics, priors, options)
    structure = (
        _in_shards(trace, corpus, engine_options, client, scratch) if engine == SHARDED else trace(corpus)
    )
    engine = choose_engine(structure) if engine == "auto" else engine
    schedule = _schedule_for(engine, schedule)
    _check_memory(structure, schedule)

    # The result depends on how a chain is split, so the machine's size never decides that.
    chain_threads = max(1, (threads or 1) // schedule.chains)
    built = make_engine(engine, structure, chain_threads, schedule, engine_options)
    if priors and engine_options.get("maximum_likelihood"):
        raise ValueError("Maximum likelihood would ignore the priors. Leave out one or the other.")
    priors = {**built.structure.priors, **(priors or {})}
    settings = Settings(
        model_name(function), topics, priors, engine, built.threads, options, structure.digest()
    )
    return _runner(Run.start(corpus, settings, schedule, built), built, function, cores, client)


def resume(
    run: Run,
    model: Model | None = None,
    threads: int | None = None,
    client: Any = None,
    scratch: StrPath | None = None,
) -> Runner:
    """Lay out an earlier run again. `model` is needed if it is the user's own."""
    if model is None and run.settings.model not in MODELS:
        raise ValueError(
            f"This fit is of your own model {run.settings.model}. Pass that function as `model`."
        )
    function = find_model(model or run.settings.model)
    return _runner(run, _engine_of(run, function, client, scratch), function, count_cores(threads), client)


def _engine_of(run: Run, model: Model, client: Any = None, scratch: StrPath | None = None) -> Engine:
    settings = run.settings
    trace, options = _bind(model, settings.topics, settings.priors, settings.options)
    is_sharded = settings.engine == SHARDED
    structure = _in_shards(trace, run.corpus, options, client, scratch) if is_sharded else trace(run.corpus)
    if structure.digest() != settings.structure:
        raise ValueError(f"{model_name(model)} is not the model that this fit was started with.")
    _check_memory(structure, run.schedule)
    return make_engine(settings.engine, structure, settings.chain_threads, run.schedule, options)


def _runner(run: Run, engine: Engine, model: Model, cores: int, client: Any) -> Runner:
    if client is None or run.settings.engine == SHARDED:
        return Runner(run, engine, cores)
    from citezoo.inference.cluster.chains import ClusterRunner

    return ClusterRunner(run, engine, client, partial(_engine_of, model=model))


def _in_shards(
    trace: Trace, corpus: Corpus, options: dict[str, Any], client: Any, scratch: StrPath | None
) -> Structure:
    if client is None:
        raise ValueError(
            "The sharded engine runs on Dask: pass `client=`, or --scheduler on the command line."
        )
    from citezoo.inference.cluster.splitting import read_in_shards

    return read_in_shards(trace, corpus, whole_number("shards", options.pop("shards"), 1), client, scratch)


def check_corpus(corpus: object) -> None:
    if not isinstance(corpus, Corpus):
        raise ValueError(
            f"The corpus must be a Corpus, not a {type(corpus).__name__}: call citezoo.load first."
        )


def _bind(
    model: Model, topics: int, priors: Priors | None, options: dict[str, Any]
) -> tuple[Trace, dict[str, Any]]:
    """A function from a corpus to the model's structure, and the options that the model does not take."""
    accepted = inspect.signature(model).parameters
    keywords = {name: value for name, value in options.items() if name in accepted}
    if priors and ("priors" in accepted or any(p.kind is p.VAR_KEYWORD for p in accepted.values())):
        keywords["priors"] = priors

    def trace(corpus: Corpus) -> Structure:
        structure = read_structure(partial(model, corpus, topics, **keywords), corpus, topics)
        if priors and "priors" not in keywords and checked_priors(priors) != structure.priors:
            raise ValueError(f"{model_name(model)} has no `priors` argument, so it would ignore them.")
        return structure

    return trace, {name: value for name, value in options.items() if name not in accepted}


def _schedule_for(engine: str, schedule: Schedule) -> Schedule:
    """An optimiser has one result to record, and an engine that adapts must know its warm-up ahead."""
    kind = engine_class(engine)
    if kind.method != "mcmc":
        return replace(schedule, draws=1, thin=1)
    if schedule.warmup is None and kind.default_warmup is not None:
        return replace(schedule, warmup=min(kind.default_warmup, schedule.max_warmup))
    return schedule


def count_cores(threads: int | None) -> int:
    if threads is not None:
        return whole_number("threads", threads, 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _check_memory(structure: Structure, schedule: Schedule) -> None:
    sizes = {name: table.items * structure.topics for name, table in structure.tables.items()}
    for name in set(schedule.keep) - sizes.keys():
        raise ValueError(f"There is no table {name!r} to keep. The model has {', '.join(sizes)}.")
    each_draw = sum(sizes[name] for name in schedule.keep) + min(schedule.log_likelihood, structure.tokens)
    values = schedule.chains * (sum(sizes.values()) + schedule.draws * (each_draw + structure.topics))
    if (needed := values * BYTES_PER_VALUE) > (free := psutil.virtual_memory().available):
        raise MemoryError(
            f"This fit needs about {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB are free. "
            "Ask for fewer topics, chains or draws, or for less in `keep` and `log_likelihood`."
        )
