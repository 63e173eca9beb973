"""The models and rankers of a comparison, checked before anything is fitted."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from citezoo.corpus import Corpus
from citezoo.evaluation.comparison.design import whole_numbers
from citezoo.inference.runs.folder import identity
from citezoo.inference.sampling import prepare
from citezoo.models import Model
from citezoo.models.lookup import find_model, model_name
from citezoo.prediction.registry import check_ranker

Models = str | Model | Iterable[str | Model] | Mapping[str, Any]
Rankers = str | Iterable[str] | Mapping[str, Any]

LINK_MODELS = ("link-lda", "link-plsa-lda", "cite-lda", "cite-plsa-lda")
BASELINES = ("most-cited", "tfidf")
# Every model gets the same number of sweeps, and far fewer draws than a diagnosis needs.
SCHEDULE = {"chains": 2, "warmup": 250, "draws": 50}


@dataclass(frozen=True)
class Method:
    """A model or a ranker, with its keywords, under the label that the tables show."""

    label: str
    target: Any
    settings: Mapping[str, Any] = field(default_factory=dict)
    topics: int | None = None
    identity: Any = None
    """Plain data that tells its saved results from those of any other."""
    described: Mapping[str, Any] = field(default_factory=dict)
    """The settings in full, defaults included, for a reader."""


def read_models(models: Models | None, corpus: Corpus, shared: dict[str, Any]) -> list[Method]:
    """One method for each model and number of topics.

    A model's own settings override the `shared` ones. Of the shared priors it gets those that it can use.
    """
    if models is None:
        models = ("lda", *LINK_MODELS) if len(corpus.links) else "lda"
    priors, methods = shared.get("priors") or {}, []
    unused = set(priors)
    for label, model, own in _entries(models, "model"):
        settings: dict[str, Any] = SCHEDULE | shared | own | {"priors": own.get("priors")}
        sizes = whole_numbers("topics", settings.pop("topics"), 1)
        if priors:
            tables = prepare(model, corpus, sizes[0], **settings).run.settings.priors
            usable = {name: prior for name, prior in priors.items() if name in tables}
            settings["priors"] = usable | (settings["priors"] or {})
            unused -= usable.keys()
        methods += [_model(label, model, corpus, topics, settings) for topics in sizes]
    if unused:
        raise ValueError(f"None of these models has a table {min(unused)!r} for that prior.")
    return methods


def _model(label: str, model: str | Model, corpus: Corpus, topics: int, settings: dict[str, Any]) -> Method:
    run = prepare(model, corpus, topics, **settings).run
    described = {"model": run.settings.model, "engine": run.settings.engine, **run.settings.options}
    described |= {name: getattr(run.schedule, name) for name in SCHEDULE} | dict(run.settings.priors)
    return Method(label, model, settings, topics, [identity(run), run.versions], described)


def read_rankers(rankers: Rankers) -> list[Method]:
    """The baselines, and then the rankers that were asked for."""
    entries: dict[str, tuple] = {name: (name, {}) for name in BASELINES}
    for label, name, options in _entries(rankers, "ranker"):
        check_ranker(name, options)
        if entries.setdefault(label, (name, options)) != (name, options):
            raise ValueError(f"{label!r} is the label of a baseline. Choose another.")
    return [
        Method(label, name, options, identity=[name, options, version("citezoo")])
        for label, (name, options) in entries.items()
    ]


def check_labels(models: Iterable[Method], rankers: Iterable[Method]) -> None:
    taken = {ranker.label for ranker in rankers}
    for (label, _), times in Counter((model.label, model.topics) for model in models).items():
        if times > 1 or label in taken:
            raise ValueError(f"Two methods are called {label!r}. A dictionary gives them labels of your own.")


def _entries(given: Any, kind: str) -> list[tuple[str, Any, dict[str, Any]]]:
    """A (label, name or function, keywords) for each."""
    if not isinstance(given, Mapping):
        listed = [given] if isinstance(given, str) or callable(given) else given
        return [(each if isinstance(each, str) else _label(each), each, {}) for each in listed]
    entries = []
    for label, each in given.items():
        keywords = dict(each) if isinstance(each, Mapping) else {kind: each}
        entries.append((str(label), keywords.pop(kind, label), keywords))
    return entries


def _label(model: Model) -> str:
    return model_name(find_model(model)).rpartition(".")[2]
