"""One pass over a document: its word ids, and the citations that stand between them."""

import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from citezoo.corpus.document import Document, Piece, Reference
from citezoo.corpus.markers import joined, split_markers
from citezoo.corpus.plain_citations import Cue, split_citations
from citezoo.corpus.recipe import Recipe
from citezoo.corpus.reference_list import cut_marked_list, cut_reference_list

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

    def _pieces(self, document: Document) -> tuple[Iterable[Piece | Cue], list[Reference]]:
        body, listed = self._cut(document)
        reference_list = "".join(piece for piece in listed if isinstance(piece, str))
        pieces = split_citations(body, reference_list) if self.recipe.find_citations else body
        if self.recipe.keep_references:
            pieces = chain(pieces, [reference_list])
        return pieces, [piece for piece in listed if isinstance(piece, Reference)]

    def _cut(self, document: Document) -> tuple[Iterable[Piece], list[Piece]]:
        """The body and the reference list."""
        find = self.recipe.find_citations
        if document.pieces is None:
            body, listed = cut_reference_list(document.text or "") if find else (document.text or "", "")
            return split_markers(body), list(split_markers(listed))
        if find and document.reference_list is None:
            return cut_marked_list(list(joined(document.pieces)))
        return joined(document.pieces), [document.reference_list or ""]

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


def is_garbled(document: Document) -> bool:
    """Whether a third of the text is control or replacement characters, as failed PDF extraction leaves."""
    text = document.text or "".join(piece for piece in document.pieces or () if isinstance(piece, str))
    sample = text[:: len(text) // 500 + 1]
    return 3 * len(UNREADABLE.findall(sample)) > len(sample)
