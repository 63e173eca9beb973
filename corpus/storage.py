"""A saved corpus: four arrays and a JSON header, in the common container."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from citezoo.corpus.archive import header_name, read_archive, write_archive
from citezoo.corpus.files import StrPath
from citezoo.corpus.recipe import Recipe
from citezoo.corpus.validation import PER_DOCUMENT

if TYPE_CHECKING:
    from citezoo.corpus.corpus import Corpus

KIND = "corpus"
VERSION = 1
ARRAYS = ("words", "offsets", "links", "mentions")
ZIP_ENTRY = 30  # The bytes before the name of a zip's first part.


def save(corpus: Corpus, path: StrPath) -> None:
    header = {**_content(corpus), "left_out": corpus.left_out, "notes": corpus.notes}
    write_archive(path, KIND, VERSION, header, {name: getattr(corpus, name) for name in ARRAYS})


def is_saved_corpus(path: Path) -> bool:
    """Whether the file opens as `save` opens one, even if the rest was cut off."""
    name = header_name(KIND).encode()
    with path.open("rb") as file:
        head = file.read(ZIP_ENTRY + len(name))
    return head.startswith(b"PK") and head.endswith(name)


def load(cls: type[Corpus], path: StrPath, memory_map: bool) -> Corpus:
    if not is_saved_corpus(Path(path).expanduser()):
        raise ValueError(f"{path} is not a saved corpus; citezoo.load reads other formats")
    with read_archive(path, KIND, VERSION, lambda header: memory_map) as (header, arrays):
        for array in arrays.values():
            array.flags.writeable = False  # Or the corpus would copy it.
        header["recipe"] = Recipe.from_json(header["recipe"])
        header["authors"] = map(tuple, header["authors"])
        header.update({name: arrays[name] for name in ARRAYS})
        return cls(**header)


def fingerprint(corpus: Corpus) -> str:
    digest = hashlib.sha256(json.dumps(_content(corpus), default=np.generic.item).encode())
    for name in ARRAYS:
        array = getattr(corpus, name)
        digest.update(str(array.shape).encode())
        digest.update(array.ravel().data)
    return digest.hexdigest()[:32]


def _content(corpus: Corpus) -> dict[str, Any]:
    plain = {name: getattr(corpus, name) for name in (*PER_DOCUMENT, "vocabulary", "radius")}
    return plain | {"recipe": corpus.recipe.to_json()}
