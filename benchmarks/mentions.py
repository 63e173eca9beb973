"""How well citations are found in the plain texts of the ACL Anthology Network.

python -m benchmarks.mentions           coverage, agreement with AAN's citation summaries, and precision
python -m benchmarks.mentions --show    the sample of mentions behind the precision, to be labelled
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import click
import numpy as np

from benchmarks import data
from citezoo import Corpus, Document
from citezoo.corpus.cues import match_cue
from citezoo.corpus.names import fold, split_name
from citezoo.corpus.plain_citations import Finder
from citezoo.corpus.reference_list import cut_reference_list

AAN = data.SOURCES["aan"]
LABELS = data.RESULTS / "mention_labels.csv"
PAPERS = 2000
SAMPLE = 100
SEED = 2


@dataclass(frozen=True)
class Mention:
    citing: str
    cited: str
    start: int
    """Its place in the text without the reference list."""
    before: str
    written: str
    after: str
    entry: str
    """The reference list around the cited first author's name."""

    def stands_in(self, folded_sentence: str) -> bool:
        sides = (self.before[-20:] + self.written, self.written + self.after[:20])
        # Line breaks cut many of the summaries' sentences short.
        is_part = fold(self.written) in folded_sentence and folded_sentence in self.folded
        return is_part or any(fold(side) in folded_sentence for side in sides)

    @cached_property
    def folded(self) -> str:
        return fold(self.before + self.written + self.after)


def parts(id: str) -> tuple[str, str]:
    """A paper's body and its reference list."""
    return cut_reference_list(
        (AAN / f"papers_text/{id}.txt").read_bytes().decode("utf-8-sig", errors="replace")
    )


def mentions_of(corpus: Corpus, row: int) -> Iterator[Mention]:
    """What loading finds in one paper, with the text around it."""
    id = corpus.ids[row]
    body, reference_list = parts(id)
    known = {cited: corpus.catalogue.documents[cited] for cited in corpus.query(row).cites}
    for start, stop, cues in Finder(reference_list).spans(body):
        for cited in (match_cue(cue, known) for cue in cues):
            if cited is not None:
                around = body[max(start - 400, 0) : start], body[start:stop], body[stop : stop + 400]
                yield Mention(id, corpus.ids[cited], start, *around, entries(reference_list, known[cited]))


def entries(reference_list: str, paper: Document) -> str:
    surname = re.escape(paper.authors[0].partition(",")[0]) if paper.authors else ""
    found = re.findall(rf".{{0,8}}{surname}.{{0,150}}", " ".join(reference_list.split()), re.IGNORECASE)
    return " | ".join(entry for entry in found if str(paper.year) in entry or len(found) == 1)


def summary_pairs(corpus: Corpus, row: int) -> list[tuple[str, str]]:
    """The (cited id, folded sentence) pairs of a paper's summary, for the links that the corpus has."""
    path = AAN / f"citation_summaries/{corpus.ids[row]}.cs"
    lines = path.read_text("utf-8", errors="replace").split("\n") if path.exists() else []
    linked = {corpus.ids[cited] for cited in corpus.query(row).cites}
    pairs = [(id, fold(sentence)) for sentence, ids in pairwise(lines) for id in set(ids.split()) & linked]
    # The summaries also take entries of the reference list for citing sentences.
    listed = fold(parts(corpus.ids[row])[1])
    return [(id, sentence) for id, sentence in pairs if sentence not in listed]


def agreement(corpus: Corpus, found: dict[int, list[Mention]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for row, mentions in found.items():
        if not (pairs := summary_pairs(corpus, row)):
            continue
        same = np.array([[m.cited == id and m.stands_in(text) for m in mentions] for id, text in pairs], bool)
        listed = {id for id, _ in pairs}
        counts["links in the summaries"] += len(listed)
        counts["  with a mention"] += len(listed & {mention.cited for mention in mentions})
        counts["(sentence, link) pairs in the summaries"] += len(pairs)
        counts["  with a mention in that sentence"] += same.any(axis=1).sum()
        counts["mentions in papers with a summary"] += len(mentions)
        counts["  in a sentence that the summary gives for the link"] += same.any(axis=0).sum()
    return counts


def show(corpus: Corpus, sample: list[Mention]) -> None:
    for each in sample:
        paper = corpus.catalogue.documents[corpus.row(each.cited)]
        print(
            f"{each.citing},{each.cited},{each.start}",
            *f"{each.before[-60:]}«{each.written}»{each.after[:40]}".split(),
        )
        print("  cited:", *(split_name(name)[0] for name in paper.authors), paper.year, paper.title)
        print("  listed:", each.entry)


def precision(sample: list[Mention]) -> str:
    labels = {(citing, cited, start): label for citing, cited, start, label in csv.reader(LABELS.open())}
    counts = Counter(labels.get((each.citing, each.cited, str(each.start)), "unlabelled") for each in sample)
    return ", ".join(f"{count} {label}" for label, count in counts.most_common())


@click.command(help=__doc__)
@click.option("--show", "showing", is_flag=True)
def main(showing: bool) -> None:
    corpus, random = data.corpus("aan"), np.random.default_rng(SEED)
    rows = np.sort(random.choice(np.unique(corpus.links[:, 0]), PAPERS, replace=False))
    found = {row: list(mentions_of(corpus, row)) for row in rows}
    everything = [mention for mentions in found.values() for mention in mentions]
    sample = [everything[at] for at in np.sort(random.choice(len(everything), SAMPLE, replace=False))]
    if showing:
        show(corpus, sample)
    mentioned = len(np.unique(corpus.mentions[:, 0]))
    print(
        f"links with a mention: {mentioned:,} of {len(corpus.links):,} ({mentioned / len(corpus.links):.1%})"
    )
    counts = list(agreement(corpus, found).items())
    for (whole_name, whole), (part_name, part) in zip(counts[::2], counts[1::2], strict=True):
        print(f"{whole_name}: {whole:,}\n{part_name}: {part:,} ({part / whole:.1%})")
    print("model-labelled sample:", precision(sample))


if __name__ == "__main__":
    main()
