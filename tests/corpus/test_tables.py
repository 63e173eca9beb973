import csv
import datetime
import io

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from scipy import sparse
from support.reading import links, words

import citezoo

DOCUMENTS = "id,text\np1,apple pie\np2,pear tart\np3,plum cake\n"
LINKS = {("p2", "p1"), ("p3", "p1")}


@pytest.fixture
def rows(samples):
    return list(csv.reader((samples / "papers.csv").read_text("utf-8").splitlines()))


@pytest.fixture
def clean(samples):
    return citezoo.load(samples / "papers.csv").fingerprint


def written(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def respelled(rows, column, change):
    return [rows[0], *([*row[:column], change(row[column]), *row[column + 1 :]] for row in rows[1:])]


SAVED_AS = {
    "semicolons": lambda rows: written(rows, delimiter=";"),
    "tabs": lambda rows: written(rows, delimiter="\t"),
    "sep line": lambda rows: "sep=|\n" + written(rows, delimiter="|"),
    "title rows": lambda rows: written([["References", "", ""], ["Exported, by me"], [], *rows]),
    "blank rows": lambda rows: written([rows[0], [""] * 7, *rows[1:], [], [" "]]),
    "header case": lambda rows: written([[f" {name.upper()} (all)" for name in rows[0]], *rows[1:]]),
    "repeated header": lambda rows: written([*rows[:2], rows[0], *rows[2:]]),
    "total row": lambda rows: written([*rows, ["Total", "", "", "", "6009"]]),
    "trailing separator": lambda rows: written([rows[0], *([*row, ""] for row in rows[1:])]),
    "index column": lambda rows: written([at or "", *row] for at, row in enumerate(rows)),
    "float years": lambda rows: written(respelled(rows, 4, "{}.0".format)),
    "dates": lambda rows: written(respelled(rows, 4, "31/12/{}".format)),
    "doi urls": lambda rows: written(respelled(rows, 5, lambda doi: f"https://doi.org/{doi.upper()}")),
    "commas": lambda rows: written(respelled(rows, 6, lambda cell: cell.replace(";", ","))),
    "lost zeros": lambda rows: written(respelled(rows, 6, lambda cell: "1.0" if cell == "001" else cell)),
    "python lists": lambda rows: written(respelled(rows, 6, lambda cell: str(cell.replace(";", "").split()))),
    "NA": lambda rows: written(respelled(rows, 6, lambda cell: cell or "NA")),
    "cited dois": lambda rows: written(
        respelled(rows, 6, lambda cell: cell.replace("001", "doi:10.1000/ABC"))
    ),
}


@pytest.mark.parametrize("style", SAVED_AS)
def test_a_table_as_people_save_it_reads_like_a_clean_one(rows, clean, write, style):
    assert citezoo.load(write("t.csv", SAVED_AS[style](rows))).fingerprint == clean


def test_excels_unicode_text_is_a_table(rows, clean, write):
    assert citezoo.load(write("t.txt", written(rows, delimiter="\t").encode("utf-16"))).fingerprint == clean


def test_another_encoding_is_asked_for(rows, clean, write):
    path = write("t.csv", written(rows).encode("cp1252"))
    with pytest.raises(ValueError, match=r"line 2: not UTF-8.*cp1252"):
        citezoo.load(path)
    assert citezoo.load(path, encoding="cp1252").fingerprint == clean
    with pytest.raises(ValueError, match="unknown encoding"):
        citezoo.load(path, encoding="klingon")


def test_parquet_and_data_frames(rows, clean, tmp_path):
    frame = pd.DataFrame(rows[1:], columns=rows[0]).astype({"year": "Int64"})
    frame["references"] = [None, ["001"], ["001", "002", "999"]]
    frame.to_parquet(tmp_path / "t.parquet")
    for source in (
        frame,
        frame.set_index("id"),
        tmp_path / "t.parquet",
        pd.read_parquet(tmp_path / "t.parquet"),
    ):
        assert citezoo.load(source).fingerprint == clean


def test_a_frame_with_gaps_and_no_ids():
    frame = pd.DataFrame(
        {"text": ["apple", None, "plum"], "cites": [np.nan, 0, 1], "year": [2010, np.nan, 2011]}
    )
    corpus = citezoo.load(frame)
    assert (links(corpus), corpus.years) == ({("1", "0"), ("2", "1")}, (2010, None, 2011))


def test_a_workbook_with_notes_documents_and_links(tmp_path):
    book = openpyxl.Workbook()
    sheets = {
        "Authors": [["id", "name"], [1, "Ann"]],
        "Papers": [
            ["My papers"],
            [],
            ["ID", "Abstract", "Date"],
            [1, "apple", datetime.date(2010, 5, 1)],
            [2],
        ],
        "Citations": [["Cited", "Citing"], [1, 2.0]],
    }
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for row in cells:
            sheet.append(row)
    book.save(path := tmp_path / "t.xlsx")
    corpus = citezoo.load(path)
    assert (links(corpus), corpus.years, corpus.notes["skipped"]) == ({("2", "1")}, (2010, None), "Authors")
    assert citezoo.load(path, sheet="authors").titles == ("Ann",)
    with pytest.raises(ValueError, match="choose from Authors, Papers"):
        citezoo.load(path, sheet="Data")


def test_web_of_science_as_excel_and_as_unquoted_tabs(write, tmp_path):
    cells = [
        ["J", "Abel, A", '"Heads" in grammars', "Trees", "", 1999, 3, "WOS:1"],
        [
            "J",
            "Cole, C",
            "Tuning",
            "Weights",
            "Abel A, 1999, J TREES, V3; Eng E, 2000, OTHER",
            2003,
            7,
            "WOS:2",
        ],
    ]
    names = "Publication Type,Authors,Article Title,Abstract,Cited References,Publication Year,Volume"
    book = xlwt.Workbook()
    sheet = book.add_sheet("savedrecs")
    for (row, column), cell in np.ndenumerate(
        np.array([[*names.split(","), "UT (Unique WOS ID)"], *cells], object)
    ):
        sheet.write(row, column, cell)
    book.save(tmp_path / "savedrecs.xls")
    tabs = "PT\tAU\tTI\tAB\tCR\tPY\tVL\tUT\n" + "".join("\t".join(map(str, row)) + "\t\n" for row in cells)
    for path in (tmp_path / "savedrecs.xls", write("savedrecs.txt", tabs)):
        corpus = citezoo.load(path)
        assert (links(corpus), corpus.titles[0]) == ({("WOS:2", "WOS:1")}, '"Heads" in grammars')


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("links.csv", "citing,cited\np2,p1\np3,p1\n"),
        ("edges.csv", "Target;Weight;Source\np1;1;p2\np1;1;p3\n"),
        ("citations.csv", 'id,cited_by\np1,"p2; p3"\n'),
        ("links.txt", "# who cites whom\np2  p1\np3 p1\n"),
        ("links.txt", "p2 ==> p1\np3 ==> p1\n"),
        ("links.tsv", "p2\tp1\np3\tp1"),
        ("links.jsonl", '{"from": "p2", "to": "p1"}\n{"from": "p3", "to": "p1"}'),
    ],
)
def test_an_edge_list_is_given_or_found_beside_the_documents(write, tmp_path, name, content):
    documents, edge_list = write("papers.csv", DOCUMENTS), write(name, content)
    assert links(citezoo.load(documents, links=edge_list)) == LINKS
    assert links(citezoo.load(tmp_path, links=edge_list)) == LINKS
    assert links(citezoo.load(tmp_path)) == LINKS


def test_an_edge_list_in_memory_accounts_for_every_pair(write):
    pairs = [*LINKS, ("p2", "p1"), ("p1", "p1"), ("p1", "gone"), ("gone", "p1")]
    for given in (pairs, np.array(pairs), pd.DataFrame(pairs), nx.MultiDiGraph(pairs)):
        corpus = citezoo.load(write("t.csv", DOCUMENTS), links=given)
        assert links(corpus) == LINKS
        assert corpus.left_out == {"dangling links": 2, "duplicate links": 1, "self links": 1}


def test_the_direction_of_unknown_link_columns_is_not_guessed(write):
    documents, edge_list = write("t.csv", DOCUMENTS), write("e.csv", "older,newer\np1,p2\np1,p3\n")
    with pytest.raises(ValueError, match=r"e\.csv, line 1: the citing or the cited column is missing"):
        citezoo.load(documents, links=edge_list)
    assert (
        links(citezoo.load(documents, links=edge_list, columns={"citing": "newer", "cited": "older"}))
        == LINKS
    )


def test_columns_can_be_mapped_and_the_choice_is_shown(write):
    path = write("t.csv", "Liste\nNr;Inhalt;Notiz\n7;Apfel, Birne;x\n")
    corpus = citezoo.load(path, columns={"id": "nr", "text": "Inhalt"})
    assert words(corpus, "7") == ["apfel", "birne"]
    assert "id=Nr, text=Inhalt" in repr(corpus)
    assert corpus.notes["unused"] == "Notiz"
    with pytest.raises(ValueError, match="line 2: there is no column 'Body'"):
        citezoo.load(path, columns={"id": "Nr", "text": "Body"})


def test_ids_that_differ_only_in_zeros_stay_apart(write):
    corpus = citezoo.load(write("t.csv", "id,text,refs\n007,apple,7\n7,pear,\nNA,plum,007;07\n"))
    assert links(corpus) == {("007", "7"), ("NA", "007")}
    assert corpus.left_out == {"ambiguous references": 1}


def test_a_count_of_citations_makes_no_links(write):
    assert not links(citezoo.load(write("t.csv", "id,text,Citations\n1,apple,2\n2,pear,0\n")))
    assert not links(citezoo.load([{"id": 1, "text": "apple", "citations": 2}, {"id": 2, "text": "pear"}]))
    assert links(citezoo.load(write("t.csv", "id,text,Citations\n1,apple,2\n2,pear,\n"))) == {("1", "2")}


def test_a_cell_may_hold_a_whole_book(write):
    assert len(citezoo.load(write("t.csv", 'id,text\n1,"' + "apple, pie\n" * 30_000 + '"\n')).words) == 60_000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('id,text\n1,"two\nlines"\n\n1,again\n', "line 5: duplicate id '1'.*line 2"),
        ("id,year\n1,2010\n", "line 1: the text column is missing"),
        ("text,year\napple,2010\n", "line 1: the id column is missing"),
        ("id,text,text\n1,a,b\n", "line 1: two columns"),
        ("id,text\n1,apple, pie\n", "line 2: the row has 3 cells"),
        ("id,year,text\n1,2010,apple\n2,20", "line 3: the row has 2 cells"),
        ('id,text\n1,"apple\n2,pear\n', "line 2: broken quoting"),
        ("id,text\n,apple\n", "line 2: the id is missing"),
    ],
)
def test_a_broken_table_is_reported_with_its_file_and_line(write, content, message):
    with pytest.raises(ValueError, match=rf"t\.csv, {message}"):
        citezoo.load(write("t.csv", content))


@pytest.mark.parametrize("name", ["t.xlsx", "t.xls", "t.parquet"])
def test_a_damaged_binary_table(write, name):
    with pytest.raises(ValueError, match=f"{name} cannot be read as"):
        citezoo.load(write(name, b"PK\3\4 and no more"))


def test_a_matrix_of_counts():
    counts = sparse.csr_array([[2, 0], [0, 0], [1, 1]])
    adjacency = sparse.coo_array(([1, 1], ([1, 2], [0, 0])), (3, 3))
    frame = pd.DataFrame(sorted(LINKS), columns=["citing", "cited"])
    for given in (adjacency, [(1, 0), (2, 0)], sorted(LINKS), frame):
        corpus = citezoo.load(counts, vocabulary={"pie": 1, "apple": 0}, links=given, ids=["p1", "p2", "p3"])
        assert (links(corpus), words(corpus, "p1")) == (LINKS, ["apple", "apple"])
        assert (corpus.word_counts != counts).nnz == 0
    with pytest.raises(ValueError, match="TF-IDF"):
        citezoo.load(counts / 3, vocabulary=["apple", "pie"])
    with pytest.raises(ValueError, match="vocabulary of 2 words"):
        citezoo.load(counts, vocabulary=["apple"])
