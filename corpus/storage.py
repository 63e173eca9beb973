"""A saved corpus: one uncompressed NumPy `.npz` archive of four arrays and a JSON header. No pickle."""

from __future__ import annotations

import hashlib
import json
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from citezoo.corpus.files import StrPath, atomic_write
from citezoo.corpus.recipe import Recipe
from citezoo.corpus.validation import PER_DOCUMENT

if TYPE_CHECKING:
    from citezoo.corpus.corpus import Corpus

VERSION = 1
HEADER = "citezoo-corpus.json"
ARRAYS = ("words", "offsets", "links", "mentions")


def save(corpus: Corpus, path: StrPath) -> None:
    header = {"version": VERSION, **_content(corpus), "left_out": corpus.left_out, "notes": corpus.notes}
    with atomic_write(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(header, default=np.generic.item))
        for name in ARRAYS:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, getattr(corpus, name), allow_pickle=False)


def is_saved_corpus(path: Path) -> bool:
    """Whether the file opens as `save` opens one, even if the rest was cut off."""
    with path.open("rb") as file:
        head = file.read(30 + len(HEADER))
    return head.startswith(b"PK") and head.endswith(HEADER.encode())


def load(cls: type[Corpus], path: StrPath) -> Corpus:
    path = Path(path).expanduser()
    if not is_saved_corpus(path):
        raise ValueError(f"{path} is not a saved corpus; citezoo.load reads other formats")
    try:
        with zipfile.ZipFile(path) as archive:
            if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
                raise ValueError("its parts are compressed")
            header = json.loads(archive.read(HEADER))
            if (version := header.pop("version")) <= VERSION:
                header["recipe"] = Recipe.from_json(header["recipe"])
                header["authors"] = map(tuple, header["authors"])
                return cls(**header, **{name: _array(archive, name) for name in ARRAYS})
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}") from error
    raise ValueError(f"{path} has format {version}, from a newer citezoo: upgrade to open it")


def _array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(f"{name}.npy") as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
    array.flags.writeable = False
    return array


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
