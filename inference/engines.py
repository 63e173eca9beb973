"""The engines by name. To add one, write a class that follows `Engine` and give it a line here."""

import inspect
from pkgutil import resolve_name
from typing import Any

from citezoo.inference.engine import Engine
from citezoo.inference.structure import Structure

# Each is imported when it is first used.
ENGINES = {
    "gibbs": "citezoo.inference.gibbs.engine:Gibbs",
}


def choose_engine(structure: Structure) -> str:
    """The fastest engine that is exact for this model and its priors."""
    return "gibbs"


def make_engine(name: str, structure: Structure, threads: int, options: dict[str, Any]) -> Engine:
    if name not in ENGINES:
        raise ValueError(f"There is no engine {name!r}. Choose from auto, {', '.join(ENGINES)}.")
    kind = resolve_name(ENGINES[name])
    accepted = list(inspect.signature(kind).parameters)[2:]
    for option in options.keys() - set(accepted):
        own = f" The engine's own are {', '.join(accepted)}." if accepted else ""
        raise ValueError(f"Neither the fit, the model nor the {name} engine has a setting {option!r}.{own}")
    return kind(structure, threads, **options)
