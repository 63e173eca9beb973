"""The counts of the real corpora, and real samples of each export."""

import pytest
from support.reading import links

import citezoo
from citezoo.corpus import read_draft


@pytest.mark.parametrize(
    ("path", "counts", "left_out"),
    [
        ("linqs/cora.zip", {"documents": 2708, "words": 1433, "links": 5429}, {}),
        (
            "linqs/citeseer-doc-classification.zip",
            {"documents": 3312, "words": 3703, "links": 4591},
            {"self links": 124, "dangling links": 17},
        ),
        ("peps.tar.xz", {"documents": 736, "links": 1627, "mentions": 3450}, {"dangling links": 1}),
        ("webkb.tar.xz", {"documents": 8281, "links": 15808}, {}),
        ("formats/wos", {"documents": 8, "links": 5}, {}),
        ("formats/scopus", {"documents": 8, "empty_documents": 0}, {}),
        ("formats/openalex", {"documents": 77, "links": 5}, {}),
        ("formats/s2orc", {"documents": 1002}, {}),
        ("formats/jats", {"documents": 1}, {"dangling links": 52}),
        ("formats/grobid-tei", {"documents": 1}, {"dangling links": 27}),
    ],
)
def test_counts(shared, path, counts, left_out):
    corpus = citezoo.load(shared / path)
    assert counts.items() <= corpus.summary().items()
    assert left_out.items() <= corpus.left_out.items()


def test_every_link_line_of_the_linqs_webkb_is_accounted_for(shared):
    corpus = citezoo.load(shared / "linqs/WebKB.tar.xz")
    assert (len(corpus), len(corpus.links) + sum(corpus.left_out.values())) == (877, 1608)


def test_parsed_papers_link_by_title(shared):
    assert links(citezoo.load(shared / "formats/s2orc/doc2json")) == {("2020.acl-main.207", "N18-3011")}


def test_a_paper_makes_the_same_citations_as_tei_and_as_s2orc(shared):
    paths = ["formats/grobid-tei/N18-3011.tei.xml", "formats/s2orc/doc2json/N18-3011.json"]
    tei, s2orc = (
        [piece.title.lower() for piece in read_draft(shared / path).pieces if not isinstance(piece, str)]
        for path in paths
    )
    assert len(tei) == 20
    assert tei == s2orc
