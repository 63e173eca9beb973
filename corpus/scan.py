"""One pass over a document: its word ids, and the citations that stand between them."""

import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby

from citezoo.corpus.document import Document, Piece, Reference
from citezoo.corpus.markers import split_markers
from citezoo.corpus.plain_citations import Cue, split_citations
from citezoo.corpus.recipe import Recipe
from citezoo.corpus.reference_list import cut_reference_list

# Lower-cases ASCII and turns its punctuation into spaces, at the speed of a copy.
ASCII_FOLD = bytes(b if b > 127 else ord(chr(b).lower()) if chr(b).isalnum() else 32 for b in range(256))
REMEMBERED_CHUNKS = 1_000_000
TITLE_WITHIN = 50  # A text that has its title within so many tokens of its start does not get it twice.
UNREADABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")


@dataclass(frozen=True, slots=True)
class Scanned:
    words: bytes
    """Packed int32 indices into the scanner's `vocabulary`."""
    citations: list[tuple[int, Reference | Cue]]
    """Each with the number of tokens before it."""
    listed: list[Reference]
    """Markers that stood in the reference list: links, but not mentions."""


class Scanner(dict[bytes, bytes]):
    """Turns documents into word ids. As a dict it remembers the packed ids of each chunk of text it has met.

    Most chunks are repeats, so the Unicode rules, the stop list and the stemmer run about once a word type.
    """

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.vocabulary: dict[str, int] = {}

    def scan(self, document: Document) -> Scanned:
        pieces, listed = self._pieces(document)
        words, citations = bytearray(), []
        for piece in pieces:
            if isinstance(piece, str):
                words += self._words(piece)
            else:
                citations.append((len(words) // 4, piece))
        if document.title and not self.recipe.as_given:
            title = self._words(document.title)
            if title not in words[: len(title) + 4 * TITLE_WITHIN]:
                words[:0] = title
                citations = [(at + len(title) // 4, cited) for at, cited in citations]
        return Scanned(bytes(words), citations, listed)

    def _pieces(self, document: Document) -> tuple[Iterator[Piece | Cue], list[Reference]]:
        if document.pieces is not None:
            return _joined(document.pieces), []
        if not self.recipe.find_citations:
            return split_markers(document.text or ""), []
        body, reference_list = cut_reference_list(document.text or "")
        listed = [piece for piece in split_markers(reference_list) if isinstance(piece, Reference)]
        pieces = split_citations(split_markers(body), reference_list)
        if self.recipe.keep_references:
            pieces = chain(
                pieces, (piece for piece in split_markers(reference_list) if isinstance(piece, str))
            )
        return pieces, listed

    def _words(self, text: str) -> bytes:
        if not self.recipe.is_built_in:
            return self._pack(self.recipe.tokenize(text)) if text else b""
        return b"".join(map(self.__getitem__, text.encode(errors="replace").translate(ASCII_FOLD).split()))

    def __missing__(self, chunk: bytes) -> bytes:
        if len(self) >= REMEMBERED_CHUNKS:
            self.clear()
        packed = self[chunk] = self._pack(self.recipe.tokenize(chunk.decode()))
        return packed

    def _pack(self, tokens: list[str]) -> bytes:
        index = self.vocabulary
        return struct.pack(f"{len(tokens)}i", *[index.setdefault(token, len(index)) for token in tokens])


def _joined(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Markup may split a word, as in `<b>W</b>ord`, so neighbouring prose is read as one."""
    for is_prose, run in groupby(pieces, key=lambda piece: isinstance(piece, str)):
        yield from ["".join(map(str, run))] if is_prose else run


def is_garbled(document: Document) -> bool:
    """Whether a third of the text is control or replacement characters, as failed PDF extraction leaves."""
    text = document.text or "".join(piece for piece in document.pieces or () if isinstance(piece, str))
    sample = text[:: len(text) // 500 + 1]
    return 3 * len(UNREADABLE.findall(sample)) > len(sample)
