"""SciPy's reference pages, from the installed docstrings: prose only, with cross-references as mentions."""

import inspect
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import Any

import scipy

from citezoo.corpus.build import Reading
from citezoo.corpus.document import Document, Piece, Reference
from citezoo.corpus.readers.rst_prose import without_code

SUBPACKAGES = [
    "cluster.hierarchy",
    "cluster.vq",
    "constants",
    "differentiate",
    "fft",
    "fftpack",
    "integrate",
    "interpolate",
    "io",
    "linalg",
    "ndimage",
    "optimize",
    "signal",
    "signal.windows",
    "sparse",
    "sparse.csgraph",
    "sparse.linalg",
    "spatial",
    "spatial.distance",
    "spatial.transform",
    "special",
    "stats",
    "stats.contingency",
    "stats.mstats",
    "stats.qmc",
]

SECTION = re.compile(r"^(\w[\w ]*)\n-{3,} *$", re.MULTILINE)
SKIPPED_SECTIONS = {"References", "Methods", "Attributes"}
NOT_PROSE = re.compile(
    r"^ *\*\*Array API Standard Support\*\*(?:\n.*)*"  # The same paragraph on hundreds of pages.
    r"|^\*{0,2}\w+(?:, \w+)* : .*"  # A parameter's name and type.
    r"|``[^`]*``",
    re.MULTILINE,
)
CROSS_REFERENCE = re.compile(r"(?::[\w:]+:)?`(?:[^`<]*<)?[~.]?([^`<>]+?)(?:\(\))?>?`_*")
SEE_ALSO_NAMES = re.compile(r"^[:`~\w.]++(?:, *[:`~\w.]++)*+(?= :|,? *$)", re.MULTILINE)
PARAMETER = re.compile(r"^(\w+(?:, \w+)*) :", re.MULTILINE)
SIGNATURE = re.compile(r"\A(?:\w+\(.*\)\s*\n)+")


def read(subpackages: Sequence[str]) -> Reading:
    pages: dict[int, tuple[str, Any]] = {}
    names: dict[str, str] = {}
    for name, thing in _public_objects(subpackages):
        names[name] = pages.setdefault(id(thing), (name, thing))[0]
    homes: dict[str, set[str]] = {}
    for name, page in names.items():
        homes.setdefault(name.rpartition(".")[2], set()).add(page)
    unique = {short: found.pop() for short, found in homes.items() if len(found) == 1}

    def resolver(name: str) -> Callable[[str], str | None]:
        scopes = [name.rpartition(".")[0] + ".", f"scipy.{name.split('.')[1]}.", "scipy.", ""]
        return lambda target: next(
            (names[s + target] for s in scopes if s + target in names), unique.get(target)
        )

    documents = [
        _document(name, inspect.getdoc(thing) or "", resolver(name)) for name, thing in pages.values()
    ]
    return Reading(
        documents, notes={"version": f"SciPy {scipy.__version__}"}, defaults={"find_citations": False}
    )


def _public_objects(subpackages: Sequence[str]) -> Iterator[tuple[str, Any]]:
    with warnings.catch_warnings(action="ignore"):
        for subpackage in subpackages:
            module = import_module(f"scipy.{subpackage}")
            things = {name: getattr(module, name, None) for name in sorted(module.__all__)}
            # An object with two names gets its page under its own.
            for name in sorted(things, key=lambda name: getattr(things[name], "__name__", name) != name):
                thing = things[name]
                if callable(thing) and thing.__doc__:
                    yield f"{module.__name__}.{name}", thing


def _document(name: str, docstring: str, resolve: Callable[[str], str | None]) -> Document:
    summary, *rest = SECTION.split(SIGNATURE.sub("", docstring).strip())
    sections = [("", summary), *zip(rest[::2], rest[1::2], strict=True)]
    parameters = {
        parameter
        for heading, body in sections
        for line in (PARAMETER.findall(body) if heading.title() != "See Also" else ())
        for parameter in line.split(", ")
    }
    pieces: list[Piece] = []
    for heading, body in sections:
        if heading.title() == "See Also":
            body = SEE_ALSO_NAMES.sub(
                lambda names: re.sub(r"(?::\w+:)?`?([~\w.]+)`?", r"`\1`", names[0]), body
            )
        if heading not in SKIPPED_SECTIONS:
            parts = CROSS_REFERENCE.split(NOT_PROSE.sub(" ", without_code(body)))
            # Names in backticks are code, not prose, and those of other pages would give the link away.
            for prose, target in zip(parts[::2], [*parts[1::2], ""], strict=True):
                page = None if target in parameters else resolve(target)
                pieces += [prose, Reference((page,))] if page and page != name else [prose, " "]
    title = re.sub(r":\w+:|`", "", summary.split("\n\n")[0])
    return Document(name, title=title, label=name.split(".")[1], pieces=pieces)
