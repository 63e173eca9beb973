"""Tie a scanned document's references, markers and plain-text citations to rows of a catalogue."""

from collections import Counter
from dataclasses import dataclass, field

from citezoo.corpus.catalogue import Catalogue
from citezoo.corpus.cues import match_cue
from citezoo.corpus.document import Document, Reference
from citezoo.corpus.markers import WANTED
from citezoo.corpus.plain_citations import Cue
from citezoo.corpus.scan import Scanned


@dataclass
class Linked:
    cites: dict[int, None] = field(default_factory=dict)
    """Rows, in the order first met."""
    mentions: list[tuple[int, int]] = field(default_factory=list)
    """(cited row, position) pairs."""
    spots: list[int] = field(default_factory=list)
    unresolved: dict[str, str] = field(default_factory=dict)
    """Each reference that led nowhere, and why."""
    duplicates: int = 0

    def add(self, reference: Reference, catalogue: Catalogue) -> int | None:
        rows = catalogue.find(reference)
        if len(rows) != 1:
            missing = "external links" if reference.external else "dangling links"
            self.unresolved[str(reference)] = "ambiguous references" if rows else missing
            return None
        self.cites[rows[0]] = None
        return rows[0]


def link(document: Document, scanned: Scanned, catalogue: Catalogue) -> Linked:
    """A marker makes a link by itself. A plain-text citation only gives a place to a link that is known."""
    linked = Linked()
    cites = [each for cited in document.cites for each in catalogue.parse(cited)]
    for declared in (document.references, cites):
        times = Counter(linked.add(reference, catalogue) for reference in declared)
        linked.duplicates += sum(count - 1 for row, count in times.items() if row is not None)
    for reference in scanned.listed:
        linked.add(reference, catalogue)

    cues = []
    for at, citation in scanned.citations:
        if isinstance(citation, Cue):
            cues.append((at, citation))
        elif citation == WANTED:
            linked.spots.append(at)
        elif (row := linked.add(citation, catalogue)) is not None:
            linked.mentions.append((row, at))

    known = {row: catalogue.documents[row] for row in linked.cites} if cues else {}
    matches = {cue: match_cue(cue, known) for cue in {cue for _, cue in cues}} if known else {}
    marked = set(linked.mentions)
    for at, cue in cues:
        if (row := matches.get(cue)) is not None and (row, at) not in marked:
            linked.mentions.append((row, at))
    linked.mentions.sort(key=lambda mention: mention[1])
    return linked
