"""Citations in plain text, and how references resolve."""

import pytest
from support.reading import links, marked

import citezoo
from citezoo import Document
from citezoo.corpus.values import authors

LIBRARY = [
    Document(
        "c", "", "Head-driven statistical models for parsing", ["Collins, Michael"], 1999, doi="10.1000/c"
    ),
    Document("o1", "", "Minimum error rate training in translation", ["Och, Franz", "Ney, Hermann"], 2003),
    Document("o2", "", "A systematic comparison of alignment models", ["Och, Franz", "Ney, Hermann"], 2003),
    Document("k", "", "Moses", ["Philipp Koehn", "Hieu Hoang", "Alexandra Birch"], 2007),
    Document("m", "", "Introduction", ["van der Müller, Ann"], 2001),
]
NAMED = """References
Michael Collins. 1999. Head-driven statistical models for parsing. Zebra Press.
F. Och and H. Ney. 2003a. A systematic comparison of alignment models. Journal of Zebras.
F. Och and H. Ney. 2003b. Minimum error rate training in translation. In Proc. of Zebras.
"""
ENTRIES = [
    "M. Collins. Head-driven statistical models for parsing. Zebra Press, 1999.",
    "Z. Zed. Stripes. 1980.",
    "F. Och, H. Ney. Minimum error rate training in translation. 2003.",
    "P. Koehn et al. Moses. 2007.",
]


def read(text, cites=("c", "o1", "o2", "k", "m"), **options):
    return citezoo.load([*LIBRARY, Document("new", text, cites=cites)], **options)


@pytest.mark.parametrize(
    ("citation", "found"),
    [
        ("Collins (1999)", "@c"),
        ("(Collins, 1999)", "@c"),
        ("(Collins 1999, p. 3)", "@c"),
        ("[Collins, 1999]", "@c"),
        (r"\[Collins 1999\]", "@c"),
        ("(Col-\nlins, 1999)", "@c"),
        ("Collins's (1999)", "@c"),
        ("(Och and Ney, 2003a; Koehn et al., 2007)", "@o2 @k"),
        ("(Och & Ney, 2003a,b)", "@o1 @o2"),
        ("Koehn, Hoang, and Birch (2007)", "@k"),
        ("(see Koehn et al.\n2007)", "@k"),
        ("van der Muller (2001)", "@m"),
        ("(Och and Ney, 2003)", ""),
        ("(Colllns, 1999)", "@c"),
        ("(Rollins, 1999)", ""),
        ("(Koehl et al., 2007)", ""),
        ("(Collins, 2000)", ""),
        ("(Singer and Collins, 1999)", ""),
        ("(Nobody et al., 1990)", ""),
        ("(March 1999)", "march"),
    ],
)
def test_an_author_year_citation_is_cut_and_tied_to_its_link(citation, found):
    corpus = read(f"Trees help {citation} parsers.\n\n{NAMED}")
    assert marked(corpus, "new").split() == ["trees", "help", *found.split(), "parsers"]


@pytest.mark.parametrize("label", ["\n[{}] ", "\n{}. ", " [{}] "])
@pytest.mark.parametrize(
    ("citation", "found"),
    [("[1]", "@c"), ("[1, 3-4]", "@c @o1 @k"), ("[2–3]", "@o1"), ("[0, 1]", ""), ("[9]", "")],
)
def test_a_numbered_citation_goes_through_the_reference_list(label, citation, found):
    entries = "".join(label.format(number) + entry for number, entry in enumerate(ENTRIES, 1))
    corpus = read(f"Trees help {citation} parsers.{label[0]}References{entries}")
    assert marked(corpus, "new").split() == ["trees", "help", *found.split(), "parsers"]


@pytest.mark.parametrize(
    "heading",
    ["\nREFERENCES\n", "\n7. References\n\n", "\n## Bibliography\n", " References: ", "\r\nWorks Cited\r\n"],
)
def test_the_reference_list_of_even_a_short_text_is_cut(heading):
    text = f"Trees help parsers.{heading}Collins, M. (1999). Zebra stripes and other long matters. Zoo."
    assert marked(read(text), "new") == "trees help parsers"
    assert "zebra" in read(text, keep_references=True).vocabulary


@pytest.mark.parametrize(
    "text",
    [
        "References to objects were counted in 1999 with zebra stripes.",
        "We count. References are cheap, as a zebra found in 1999.",
        "Contents\nReferences\nIndex\n" + "Plain prose goes on. " * 30 + "zebra",
        f"Trees help.\n{NAMED}Appendix A\nzebra",
    ],
)
def test_prose_around_the_word_references_is_kept(text):
    assert marked(read(text), "new").count("zebra") == 1


def test_the_tokens_do_not_tell_which_links_are_known():
    text = f"Trees (Collins, 1999) help [@k] parsers.\n{NAMED}"
    unlinked = read(text.replace("@k", "@gone"), cites=())
    assert not links(unlinked)
    assert unlinked.words.tolist() == read(text).words.tolist()


@pytest.mark.parametrize(
    ("marker", "found"),
    [
        ("[@c]", "@c"),
        ("[@c; @k]", "@c @k"),
        ("[@c, @k]", "@c @k"),
        ("[see @c, p. 3]", "@c"),
        ("[-@{c}]", "@c"),
    ],
)
def test_a_pandoc_marker_makes_its_link(marker, found):
    assert marked(read(f"trees {marker} help [me@home]", cites=()), "new") == f"trees {found} help home"


@pytest.mark.parametrize(
    ("reference", "outcome"),
    [
        ("HTTPS://DOI.ORG/10.1000%2FC", "c"),
        ("head driven statistical models for PARSING.", "c"),
        ("Moses", "k"),
        ("Collins 1999", "c"),
        ("Koehn et al. (2007)", "k"),
        ("Koehn, P., Hoang, H. (2007). Moses. In Proceedings of a Meeting.", "k"),
        ("Och F. Minimum error rate training in translation. Journal, 2004.", "o1"),
        ("Och and Ney, 2003", "ambiguous references"),
        ("Collins, M. (1999). Another paper of the same year. Journal.", "dangling links"),
        (
            "Collins, M. (1999). Head-driven statistical models for parsing. doi:10.1000/other",
            "dangling links",
        ),
        ("Zed, Z. (2020). Minimum error rate training in translation: a survey.", "dangling links"),
        ("Zed, Z. (2001). Introduction. A Book.", "dangling links"),
    ],
)
def test_a_reference_resolves_by_doi_title_or_author_and_year(reference, outcome):
    corpus = read("", cites=[reference])
    assert [cited for _, cited in links(corpus)] + list(corpus.left_out) == [outcome]


@pytest.mark.parametrize(
    ("cell", "count"),
    [
        ("Abel, Ann", 1),
        ("Van Durme, Ben David", 1),
        ("Garcia Lopez, Ana M.", 1),
        ("Abel, A., Jr.", 1),
        ("Ann Abel, Bo Brown", 2),
        ("Abel A., Brown B.", 2),
        ("Abel, Ann and Brown, Bo", 2),
        ("Ann Abel, Bo Brown, and Cy Cole", 3),
        ("Abel, A., Brown, B.C., & Cole, C.", 3),
        ([{"family": "Abel", "given": "Ann"}, {"name": "Bo Brown"}], 2),
    ],
)
def test_a_cell_of_authors_is_split_between_people(cell, count):
    assert len(authors(cell)) == count
