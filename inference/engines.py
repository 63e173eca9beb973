"""The engines by name. To add one, write a class that inherits from `Engine` and give it a line here."""

import inspect
from pkgutil import resolve_name
from typing import Any

from citezoo.corpus.checks import check_choice
from citezoo.inference.engine import Engine
from citezoo.inference.parts.dispatch import default_engine, part_engine
from citezoo.inference.runs.settings import Schedule
from citezoo.inference.structure import Structure
from citezoo.inference.tracing.reader import HANDLER_STACK

SHARDED = "sharded"
# Each is imported when it is first used.
ENGINES = {
    "gibbs": "citezoo.inference.gibbs.engine:Gibbs",
    "nuts": "citezoo.inference.summed.nuts:NUTS",
    "svi": "citezoo.inference.summed.svi.engine:SVI",
    "em": "citezoo.inference.summed.em:EM",
    "blocked": "citezoo.inference.blocked.engine:Blocked",
    SHARDED: "citezoo.inference.cluster.engine:Sharded",
}


def choose_engine(structure: Structure) -> str:
    """The fastest engine that is exact for this model and its priors.

    Gibbs has a valid update for every prior. A model that names its own engine gets that, unless it is
    EM and the priors are beyond it. Any other model outside the Gibbs shape is left to Gibbs's error,
    which names the site: NUTS is far slower, and one changed line often brings the model back.
    """
    if structure.engine and (structure.engine != "em" or structure.is_conjugate):
        return structure.engine
    if structure.parts:
        return default_engine(structure)
    return "em" if structure.free else "gibbs"


def engine_class(name: str) -> Any:
    check_choice("engine", name, ENGINES)
    return resolve_name(ENGINES[name])


def make_engine(
    name: str, structure: Structure, threads: int, schedule: Schedule, options: dict[str, Any]
) -> Engine:
    kind = part_engine(name, structure) or engine_class(name)
    accepted = [option for option in list(inspect.signature(kind).parameters)[2:] if option != "warmup"]
    for option in options.keys() - set(accepted):
        own = f" The engine's own are {', '.join(accepted)}." if accepted else ""
        raise ValueError(f"Neither the fit, the model nor the {name} engine has a setting {option!r}.{own}")
    if kind.default_warmup is not None:
        options = options | {"warmup": schedule.warmup}
    with HANDLER_STACK:  # many engines trace the model again
        return kind(structure, threads, **options)
