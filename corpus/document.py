"""A document as readers deliver it and as a query states it, before its text becomes tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from citezoo.corpus import values


@dataclass(frozen=True, slots=True)
class Reference:
    """What a citing document says about a work, which may or may not be in the corpus."""

    ids: tuple[str, ...] = ()
    """Identifiers to try in turn. Any of them may be a DOI."""
    title: str | None = None
    author: str | None = None
    """The first author, as "Last, First"."""
    year: int | None = None
    volume: str | None = None
    page: str | None = None
    venue: str | None = None
    """Its name, which may be abbreviated."""
    external: bool = False
    """A link to another site, which is not expected to be in the corpus."""

    def __str__(self) -> str:
        written = self.ids[0] if self.ids else self.title or f"{self.author} {self.year}"
        return written.removeprefix("path:/")


Piece = str | Reference
"""A stretch of prose, or a citation that stands between two of them."""


@dataclass(frozen=True, slots=True)
class Document:
    """One record of a corpus, or a query.

    In `text`, `[@id]` marks where a citation stands and `[@?]` where one is wanted. The fields after
    `cites` are for readers of formats that say more than the native one.
    """

    id: str | None = None
    text: str | None = None
    title: str | None = None
    authors: Sequence[str] = ()
    year: int | None = None
    venue: str | None = None
    label: str | None = None
    cites: Sequence[str] = ()
    """What it cites, each by id, DOI, title, or author and year."""

    doi: str | None = field(default=None, repr=False)
    aliases: Sequence[str] = field(default=(), repr=False)
    """Other identifiers by which it may be cited."""
    volume: str | None = field(default=None, repr=False)
    page: str | None = field(default=None, repr=False)
    references: Sequence[Reference] = field(default=(), repr=False)
    """Like `cites`, with the parts told apart."""
    pieces: Sequence[Piece] | None = field(default=None, repr=False)
    """In place of `text`, where the format itself marks the citations."""
    reference_list: str | None = field(default=None, repr=False)
    """The text of the reference list, where the format keeps it apart from `pieces`."""
    where: str = field(default="", repr=False, compare=False)
    """The file and line, for error messages."""

    def __post_init__(self) -> None:
        for name, tidy in values.FIELDS.items():
            try:
                object.__setattr__(self, name, tidy(getattr(self, name)))
            except ValueError as error:
                raise ValueError(f"{self.where}{': ' * bool(self.where)}{name} {error}") from None
