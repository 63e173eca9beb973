"""Compile a JAX function once, however often a model is traced."""

from collections.abc import Callable
from hashlib import sha256
from typing import Any

import jax

KEPT = 32
_executables: dict[tuple, Any] = {}


def compiled_once(function: Callable, *examples: Any) -> Callable:
    """`function` for arguments like `examples`. It is traced now, so calling it never runs a model.

    JAX caches by the identity of a function, and each fit makes new ones. The key here is the program's
    own text, which holds its constants.
    """
    lowered = jax.jit(function).lower(*examples)
    key = sha256(lowered.as_text().encode()).digest(), lowered.in_tree, lowered.out_tree
    executable = _executables[key] = _executables.pop(key, None) or lowered.compile()
    for oldest in list(_executables)[:-KEPT]:
        _executables.pop(oldest, None)
    return executable
