"""`citezoo.load`: from a name, a path or an object in memory to a corpus."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from posixpath import basename, dirname
from typing import Any

from citezoo.corpus import named, storage
from citezoo.corpus.build import Reading, build
from citezoo.corpus.columns import check_fields
from citezoo.corpus.corpus import Corpus
from citezoo.corpus.readers import EDGE_LIST, FORMATS, choose_format
from citezoo.corpus.recipe import Recipe
from citezoo.corpus.selection import limit_vocabulary
from citezoo.corpus.source_file import File, check_encoding
from citezoo.corpus.sources import open_source

LIMITS = ("min_documents", "max_share", "max_words")
TEXT_OPTIONS = ("stop_words", "stem", "tokenizer", "find_citations", "keep_references", *LIMITS)
RESULT_MARKS = ("fit.npz", "evaluation-splits.csv")
RESULT = re.compile(
    r"(?:(.*)/)?(?:[^/]*\.npz|report\.html|evaluation\.html|evaluation(?:-splits)?\.csv|cells/[^/]*\.parquet)"
)


def load(
    source: Any,
    *,
    format: str | None = None,
    radius: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Corpus:
    """Read a corpus, with the places where its citations stand.

    Args:
        source: "scipy", "cora", "citeseer" or "peps"; the path of a file, folder or archive; a DataFrame,
            a NetworkX graph, a SciPy sparse matrix, or a list of `Document`s or dicts.
        format: The reader to use, where the files' names and first bytes do not tell.
        radius: How many kept tokens on each side of a mention make its context. The default is 10.
        progress: Whether to show a progress bar. By default terminals and notebooks get one.
        links: A separate edge list: a table's path, a DataFrame, or (citing, cited) pairs.
        columns: Which column holds a field, as in `{"text": "Summary", "citing": "From"}`.
        sheet: The sheet of a workbook that holds the documents.
        encoding: The files' encoding, if it is not UTF-8 and no byte order mark tells it.
        memory_map: Whether to leave a saved corpus's tokens on the disk, for the sharded engine.
        vocabulary, ids, titles, authors, years, venues, labels: What goes with a matrix of counts.
        stop_words: "english" (the default), "none" or a list.
        stem: Whether to apply Porter's stemmer.
        tokenizer: Your own function from a text to its tokens.
        find_citations: Whether to cut reference lists and find "(Collins, 1999)" and "[3]" in plain text.
        keep_references: Whether to leave reference lists in the text, where they give the links away.
        min_documents, max_share, max_words: Limits on the vocabulary.
    """
    options = {name: value for name, value in options.items() if value is not None or name == "stop_words"}
    check_fields(options.get("columns"))
    check_encoding(options.get("encoding"))
    if not isinstance(source, str | os.PathLike):
        from citezoo.corpus.readers.objects import reader_of

        corpus = _read(reader_of(source), source, options, progress, {})
    elif source == "scipy":
        corpus = _load_scipy(options, progress)
    else:
        by_name = source in named.DOWNLOADS and not Path(source).exists()
        path = named.download(str(source), progress) if by_name else _existing(source)
        corpus = _load_path(path, format, options, progress)
    return corpus if radius is None else corpus.with_radius(radius)


def _existing(source: Any) -> Path:
    path = Path(source).expanduser()
    if not source or not path.exists():
        names = ", ".join(["scipy", *named.DOWNLOADS])
        raise FileNotFoundError(f"{str(source)!r} is neither a file or folder nor a named corpus ({names})")
    return path


def _load_scipy(options: dict[str, Any], progress: bool | None) -> Corpus:
    def read() -> Corpus:
        from citezoo.corpus.readers import scipy_docs

        return _read(scipy_docs.read, scipy_docs.SUBPACKAGES, options, progress, {"source": "scipy"})

    return read() if options else named.cached_scipy(read)


def _load_path(path: Path, format: str | None, options: dict[str, Any], progress: bool | None) -> Corpus:
    if path.is_file() and storage.is_saved_corpus(path):
        return _read(Corpus.load, path, options, progress, {})
    with open_source(path) as files:
        files, options = _without_edge_list(_without_results(files, path), options)
        format, chosen = choose_format(files, str(path), format)
        notes = {"source": str(path), "format": format}
        if skipped := sorted({file.name for file in files} - {file.name for file in chosen}):
            notes["not read"] = f"{len(skipped):,} of {len(files):,} files, such as {', '.join(skipped[:3])}"
        reader = import_module(f"citezoo.corpus.readers.{FORMATS[format].reader}")
        return _read(reader.read, chosen, options, progress, notes)


def _without_results(files: list[File], source: Path) -> list[File]:
    """A fit or an evaluation may be saved inside its corpus's folder, and must not change the corpus."""
    homes = {dirname(file.name) for file in files if basename(file.name) in RESULT_MARKS}
    kept = [
        file for file in files if not ((found := RESULT.fullmatch(file.name)) and (found[1] or "") in homes)
    ]
    if files and not kept:
        raise ValueError(f"{source} holds citezoo's results, not a corpus: give the documents themselves")
    return kept


def _without_edge_list(files: list[File], options: dict[str, Any]) -> tuple[list[File], dict[str, Any]]:
    """An edge list may lie among the documents' files. One with a usual name need not be pointed out."""
    given = options.get("links")
    if isinstance(given, str | os.PathLike):
        path = Path(given).expanduser().resolve()
        return [file for file in files if len(files) == 1 or Path(file.where).resolve() != path], options
    found = [file for file in files if EDGE_LIST.search(file.name)]
    if len(found) != 1 or len(files) == 1 or given is not None:
        return files, options
    from citezoo.corpus.readers.edges import holds_links

    if not holds_links(found[0], options.get("columns"), options.get("encoding")):
        return files, options
    return [file for file in files if file is not found[0]], options | {"links": found[0]}


def _read(
    reader: Callable, source: Any, options: dict[str, Any], progress: bool | None, notes: dict
) -> Corpus:
    accepted = list(inspect.signature(reader).parameters)[1:]
    result = reader(source, **{name: value for name, value in options.items() if name in accepted})
    rest = {name: value for name, value in options.items() if name not in accepted}
    if isinstance(result, Corpus):
        return _adjust(result, rest, notes)

    reading: Reading = result
    if (links := rest.pop("links", None)) is not None:
        from citezoo.corpus.readers.edges import add_links

        add_links(reading, links, options.get("columns"), options.get("encoding"))
        rest = {name: value for name, value in rest.items() if name not in ("columns", "encoding")}
    _refuse_others(rest, TEXT_OPTIONS, [*accepted, "links"])
    reading.notes = notes | reading.notes
    return build(reading, Recipe.from_options(**reading.defaults | rest), progress)


def _adjust(corpus: Corpus, options: dict[str, Any], notes: dict) -> Corpus:
    """Apply what can still apply to a corpus that came as tokens."""
    if corpus.recipe.tokenizer_probe is not None and "tokenizer" in options:
        corpus.attach_tokenizer(options.pop("tokenizer"))
    _refuse_others(options, LIMITS, [])
    if notes:
        corpus = replace(corpus, notes=notes | dict(corpus.notes))
    return limit_vocabulary(replace(corpus, recipe=replace(corpus.recipe, **options))) if options else corpus


def _refuse_others(options: Mapping[str, Any], allowed: Iterable[str], also: list[str]) -> None:
    for name in options.keys() - set(allowed):
        others = ", ".join(dict.fromkeys([*allowed, *also, "radius"]))
        raise ValueError(f"the option {name!r} does not apply to this source; these do: {others}")
