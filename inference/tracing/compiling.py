"""Turn a function that runs a model into one that any thread may call."""

from collections.abc import Callable
from hashlib import sha256
from typing import Any

import jax
from jax.extend.core import jaxpr_as_fun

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


def staged(function: Callable, *examples: Any) -> Callable:
    """`function`, traced once and for all. NumPyro's handlers are global, so threads may not run a model."""
    jaxpr, shapes = jax.make_jaxpr(function, return_shape=True)(*examples)
    run, tree = jaxpr_as_fun(jaxpr), jax.tree.structure(shapes)
    return lambda *arguments: jax.tree.unflatten(tree, run(*jax.tree.leaves(arguments)))


def in_64_bits(function: Callable) -> Callable:
    """A JAX function as one from NumPy arrays to NumPy arrays. In 32 bits, a large sum is all rounding."""

    def call(*arguments: Any) -> Any:
        with jax.enable_x64(True):
            return jax.device_get(function(*arguments))

    return call
