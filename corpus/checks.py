"""Checks of the arguments that users give, so that every layer refuses them in the same words."""

from collections.abc import Collection
from difflib import get_close_matches
from math import inf
from numbers import Integral, Real
from typing import Any


def whole_number(name: str, value: Any, lowest: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not lowest <= int(value) < 2**32:
        raise ValueError(f"`{name}` must be a whole number from {lowest} to {2**32 - 1:,}, not {value!r}.")
    return int(value)


def real_number(name: str, value: Any, lowest: float, highest: float) -> float:
    """A number that may equal either limit."""
    if not _is_real(value) or not lowest <= float(value) <= highest:
        raise ValueError(f"`{name}` must be a number from {lowest:g} to {highest:g}, not {value!r}.")
    return float(value)


def positive(name: str, value: Any, below: float = inf) -> float:
    if not _is_real(value) or not 0 < float(value) < below:
        limit = f" and below {below:g}" if below < inf else ""
        raise ValueError(f"`{name}` must be a number above 0{limit}, not {value!r}.")
    return float(value)


def check_choice(kind: str, value: object, known: Collection[str]) -> None:
    """Refuse a name that is not `known`, and suggest the one that it may be a slip for."""
    if not isinstance(value, str) or value not in known:
        close = "".join(
            f" Did you mean {name!r}?" for name in get_close_matches(str(value).lower(), known, 1)
        )
        raise ValueError(f"There is no {kind} {value!r}.{close} Choose from {', '.join(known)}.")


def _is_real(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
