import pytest
from support.reading import links, marked, words

import citezoo


@pytest.mark.parametrize(
    ("target", "cited"),
    [
        ("../top.html", "top"),
        ("/top.html#part", "top"),
        ("..\\TOP.HTM", "top"),
        ("../top", "top"),
        ("./", "sub/index"),
        ("..", "index"),
        ("/", "index"),
        ("two%20words.html?from=here", "sub/two words"),
        ("https://EXAMPLE.org:443/top/", "top"),
        ("https://dx.doi.org/10.1000/TOP", "top"),
        ("top.html", "dangling links"),
        ("../../top.html", "dangling links"),
        ("http://[broken", "dangling links"),
        ("https://example.com/top.html", "external links"),
        ("page.html", "self links"),
        ("#part", None),
        ("mailto:top", None),
        ("top.png", None),
    ],
)
def test_where_a_link_leads(write, tmp_path, target, cited):
    write(
        "top.html",
        '<link rel=canonical href="https://example.org/top"><meta name=dc.doi content=10.1000/top>',
    )
    for name in ("index", "sub/index", "sub/two words"):
        write(f"{name}.html", "apple")
    write("sub/page.html", f'before <a href="{target}">anchor</a> pear')
    corpus = citezoo.load(tmp_path)
    if cited in corpus.ids:
        assert marked(corpus, "sub/page") == f"@{cited} anchor pear"
    else:
        assert (links(corpus), corpus.left_out) == (set(), {cited: 1} if cited else {})


def test_html_prose_leaves_out_menus_code_and_addresses(write, tmp_path):
    write("b.html", "")
    write(
        "a.html",
        "<nav><a href=b.html>menu</a></nav><style>hidden</style><!-- hidden --><h1>Fruit</h1>"
        "<b>A</b>pple<br>pie<td>plum<td>tart <pre>kept <code>hidden</code></pre> http://example.org/hidden "
        + "<font>" * 1000
        + "deep</html> after<i>word</i>",
    )
    corpus = citezoo.load(tmp_path)
    assert marked(corpus, "a") == "fruit apple pie plum tart kept deep afterword"
    assert (corpus.titles, corpus.left_out) == (("Fruit", None), {"navigation links": 1})


@pytest.mark.parametrize(
    ("content", "word"),
    [
        ("café".encode(), "café"),
        ("café".encode("cp1252"), "café"),
        ("café".encode("utf-16"), "café"),
        ("<meta charset=koi8-r>пирог".encode("koi8-r"), "пирог"),
        ("<meta charset=koi8-r>пирог".encode(), "пирог"),
    ],
)
def test_html_in_any_encoding(write, content, word):
    assert citezoo.load(write("a.html", content)).vocabulary == (word,)


def test_a_crawl_in_the_layout_of_webkb(write, tmp_path):
    headers = "Date: Tue, 26 Nov 1996 19:11:22 GMT\r\nContent-type: text/html\r\n\r\n"
    write(
        "course/texas/http_^^a.edu^cs1^",
        headers + '<base href="http://b.edu/~x/y.html"><a href=".">tutor</a>',
    )
    write("faculty/misc/http_^^b.edu^~x^index.html", headers + '<a href="http://A.edu:80/cs1">lessons</a>')
    write("other/misc/http_^^a.edu^cs1^", headers + "copy")
    corpus = citezoo.load(tmp_path)
    assert marked(corpus, "http://a.edu/cs1/") == "@http://b.edu/~x/index.html tutor"
    assert marked(corpus, "http://b.edu/~x/index.html") == "@http://a.edu/cs1/ lessons"
    assert (corpus.labels, corpus.venues[0]) == (("course", "faculty", "other"), "texas")


def test_markdown_with_front_matter_markers_and_a_reference_list(write, tmp_path):
    write(
        "notes/a.md", "---\nid: 007\ntitle: Heads\nauthor: [{name: Ann Abel}]\ndate: 1999-05-01\n---\ntrees"
    )
    write("b.md", "# Tuning weights for machine translation")
    write("c.txt", "plain [@007] text")
    write(
        "d.md",
        "Parsers (Abel, 1999) and tuners [2] help [@c] people with many long and tedious tasks.\n\n"
        "## References\n\n1. [Zebra](notes/a.md)\n2. [Tuning weights for machine translation](b.md)\n",
    )
    corpus = citezoo.load(tmp_path)
    assert marked(corpus, "d") == "parsers @007 tuners @b help @c people long tedious tasks"
    assert marked(corpus, "c") == "plain @007 text"


def test_pages_that_differ_only_in_suffix_keep_it(write, tmp_path):
    write("a.md", "[pie](a.html) [tart](a)")
    write("a.html", "apple")
    corpus = citezoo.load(tmp_path)
    assert (links(corpus), corpus.left_out) == ({("a.md", "a.html")}, {"ambiguous references": 1})


def test_sphinx_directives_hold_prose_and_links(write, tmp_path):
    write("sub/b.rst", "Pears\n=====\n\nBack to home_.\n\n.. _home: ../index.html\n")
    write(
        "index.rst", "Fruit\n=====\n\n.. seealso::\n\n   Plums :math:`hidden`\n\n.. toctree::\n\n   sub/b\n"
    )
    corpus = citezoo.load(tmp_path)
    assert marked(corpus, "index") == "fruit plums @sub/b"
    assert marked(corpus, "sub/b") == "pears back @index home"


def test_latex_keeps_only_prose(write, tmp_path):
    write("a.tex", "apple")
    write(
        "b.tex",
        r"\usepackage{hidden}\title{Fruit \emph{pies}}\begin{document}\section{Na\"{i}ve} % hidden"
        "\n"
        r"$hidden$ 5\% pears~\citep[p.~3]{a, gone} plums\label{hidden}\end{document}",
    )
    assert marked(citezoo.load(tmp_path), "b") == "fruit pies naive pears @a plums"


def test_texts_with_an_edge_list_beside_them(write, tmp_path):
    write("a.txt", "apple")
    write("b.txt", "pear")
    write("links.csv", "citing,cited\nb.txt,a\n")
    corpus = citezoo.load(tmp_path)
    assert (links(corpus), words(corpus, "b")) == ({("b", "a")}, ["pear"])


def test_a_picture_embedded_in_a_note_is_no_link(tmp_path):
    (tmp_path / "a.md").write_text("Bees ![[hive.PNG|300]] swarm ![[b]]")
    (tmp_path / "b.md").write_text("Honey")
    corpus = citezoo.load(tmp_path)
    assert (corpus.links.tolist(), corpus.left_out) == ([[0, 1]], {})


def test_results_saved_among_the_pages_do_not_join_the_corpus(tmp_path):
    pages = ["a.md", "news/report.html"]
    results = ["run/fit.npz", "run/report.html", "grid/evaluation-splits.csv", "grid/evaluation.html"]
    for name in [*pages, *results, "grid/cells/0a.parquet"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Some words")
    corpus = citezoo.load(tmp_path)
    assert corpus.ids == ("a", "news/report")
    assert "not read" not in corpus.notes
    with pytest.raises(ValueError, match="results, not a corpus"):
        citezoo.load(tmp_path / "run")
