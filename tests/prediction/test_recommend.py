"""`Fit.recommend`, its exports and the command."""

import csv
import io
import json
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import citezoo
from citezoo import Corpus, Document, Fit
from citezoo.commands import main
from citezoo.prediction import RANKERS, NoRecommendationWarning, make_ranker
from citezoo.prediction.learned import Learned

ON_ONE, ON_TWO = " ".join(["t1_3 t1_4 t1_5"] * 20), " ".join(["t2_3 t2_4 t2_5"] * 20)
TWO_SPOTS = f"{ON_ONE} [@?] {ON_ONE} {ON_TWO} [@?] {ON_TWO}"
BATCH = [{"id": "d40"}, {"id": "new", "text": ON_ONE, "cites": ["d1"]}, {"id": "spots", "text": TWO_SPOTS}]


def topics_of(ids):
    return {int(id[1:]) % 4 for id in ids}


@pytest.fixture(scope="module")
def folder(fit, tmp_path_factory):
    fit.recommend(BATCH)
    path = tmp_path_factory.mktemp("fit")
    fit.save(path)
    return path


def run(*arguments):
    return CliRunner().invoke(main, ["recommend", *map(str, arguments)])


def test_a_known_document_is_told_what_it_misses(fit):
    found = fit.recommend(id="d40", top=500)
    cited = {fit.corpus.ids[row] for row in fit.corpus.query(40).cites}
    assert set(found["id"]) == set(fit.corpus.ids) - cited - {"d40"}
    assert list(found.columns[:6]) == ["rank", "id", "title", "year", "score", "reason"]
    assert found["score"].is_monotonic_decreasing
    assert topics_of(found["id"][:3]) == {0}
    assert re.fullmatch(r"[a-z].+; words: t0.+; topic \d: t0.+", found["reason"][0])


def test_a_draft_comes_as_text_or_as_a_file(fit, tmp_path):
    (path := tmp_path / "draft.md").write_text(f"{ON_ONE} [@d1]".replace("_", r"\_"))
    about = {"authors": ["Author 1-0"], "year": 2012, "top": 5}
    found = fit.recommend(text=f"{ON_ONE} [@d1]", **about)
    assert topics_of(found["id"]) == {1}
    assert "d1" not in set(found["id"])
    assert found.attrs["notes"] == []
    pd.testing.assert_frame_equal(fit.recommend(file=path, **about), found)


def test_each_spot_gets_its_own_list(fit):
    found = fit.recommend(TWO_SPOTS, top=2)
    assert found.groupby("spot")["id"].agg(topics_of).to_dict() == {1: {1}, 2: {2}}


@pytest.mark.parametrize("ranker", RANKERS)
@pytest.mark.filterwarnings("ignore::citezoo.prediction.NoRecommendationWarning")
def test_a_query_gets_the_same_answer_alone_and_in_a_batch(fit, ranker):
    columns = ["id", "score", "reason"]
    alone = [
        row for query in BATCH for row in fit.recommend(query, ranker=ranker)[columns].to_numpy().tolist()
    ]
    assert alone
    assert fit.recommend(BATCH, ranker=ranker)[columns].to_numpy().tolist() == alone


def test_nothing_known_gives_a_message_and_no_list(fit):
    with pytest.warns(NoRecommendationWarning, match="no word and no reference"):
        found = fit.recommend(text="zebra crossing")
    assert found.empty
    assert "no word and no reference" in repr(found)
    with pytest.warns(NoRecommendationWarning, match="nothing to go on"):
        assert fit.recommend(text=ON_ONE, ranker="co-citation").empty
    with pytest.warns(NoRecommendationWarning, match="match no single document: lost"):
        assert len(fit.recommend(text="zebra", cites=["d1", "lost"])) == 10


def test_missing_metadata_is_noted(fit):
    assert [note.split(",")[0] for note in fit.recommend(ON_ONE).attrs["notes"]] == [
        "A query has no authors",
        "A query has no year",
    ]
    bare = citezoo.fit("lda", Corpus.from_tokens([["a"], ["b"]], [(0, 1)]), 2, chains=1, warmup=2, draws=2)
    assert bare.recommend("a").attrs["notes"] == [
        "The corpus has no authors or years, so those features are off."
    ]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "Give a text"),
        ({"id": "d400"}, "did you mean 'd40'"),
        ({"text": "a", "file": "b"}, "only one of"),
        ({"text": "a", "colour": "red"}, "no field 'colour'"),
        ({"text": "a", "top": 0}, "`top` must be"),
        ({"queries": ["a", "b"], "year": 2000}, "single draft"),
        ({"queries": ["a", 3]}, "query 2 should be"),
        ({"queries": [{"id": "new"}]}, "not in the corpus and has no text"),
    ],
)
def test_mistakes_are_named(fit, asked, message):
    with pytest.raises(ValueError, match=message):
        fit.recommend(**asked)


def test_a_saved_ranker_is_not_trained_again(fit, folder, monkeypatch):
    monkeypatch.delattr(Learned, "_train")
    pd.testing.assert_frame_equal(Fit.load(folder).recommend(BATCH), fit.recommend(BATCH))
    for path in folder.glob("ranker-*"):
        with np.load(path, allow_pickle=False) as saved:
            assert {saved[name].dtype.kind for name in saved if not name.endswith(".json")} == {"f"}


def test_a_damaged_ranker_or_that_of_another_fit_is_replaced(tmp_path):
    def trained(seed):
        corpus = Corpus.from_tokens([["a"], ["b"]], [(0, 1)])
        citezoo.fit(
            "lda", corpus, 2 + seed, chains=1, warmup=2, draws=2, out=tmp_path, overwrite=True
        ).recommend("a")
        (path,) = tmp_path.glob("ranker-*")
        return path

    first = trained(0)
    content = first.read_bytes()
    first.write_bytes(content[:100])
    assert trained(0).read_bytes() == content
    assert trained(1) != first


def test_exports_keep_text_as_text(tmp_path):
    documents = [
        Document("a b", "cats purr", "=SUM(A1) 50% of {x \\input{y}", ["Smith & Sons and Co"], 2001),
        Document("A-b", "cats sleep"),
    ]
    fit = citezoo.fit("lda", citezoo.load(documents), 2, chains=1, warmup=2, draws=2)
    found = fit.recommend(["cats purr", "cats"]).sort_values("id", ascending=False)

    first = next(csv.DictReader(io.StringIO(found.to_csv())))
    assert (first["title"], first["year"]) == (f"'{documents[0].title}", "2001")
    found.to_jsonl(tmp_path / "found.jsonl")
    records = [json.loads(line) for line in (tmp_path / "found.jsonl").read_text().splitlines()]
    assert [record["year"] for record in records] == [2001, 2001, None, None]
    assert records[0]["title"] == documents[0].title

    bibtex = found.to_bibtex()
    assert re.findall(r"@misc\{(.*),", bibtex) == ["a-b", "A-b-1"]
    assert r"50\% of \textbraceleft{}x \textbackslash{}input\textbraceleft{}y\textbraceright{}" in bibtex
    assert r"author = {{Smith \& Sons and Co}}" in bibtex
    assert bibtex.count("{") == bibtex.count("}")


def test_the_command_answers_a_line_a_query_in_order(fit, folder, tmp_path):
    queries = [*BATCH, {"id": "empty", "text": "zebra"}, BATCH[0]]
    (path := tmp_path / "queries.jsonl").write_text("\n".join(map(json.dumps, queries)))
    result = run(folder, "--queries", path)
    known, draft, spots, empty, again = map(json.loads, result.stdout.splitlines())
    assert known == again
    assert list(known) == ["query", "ids", "scores"]
    expected = fit.recommend(BATCH[1], top=50)
    assert draft == {"query": "new", "ids": list(expected["id"]), "scores": list(expected["score"])}
    assert [topics_of(spot["ids"][:2]) for spot in spots["spots"]] == [{1}, {2}]
    assert len(set(spots["ids"])) == 50
    assert spots["scores"] == sorted(spots["scores"], reverse=True)
    assert empty["ids"] == []
    assert f"Query empty: {empty['message']}" in result.stderr


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ([], r"^  1\. 0\.\d+ +d\d+  Paper on .* \(20\d\d\)\n +\w"),
        (["--format", "csv"], r"^rank,id,title,year,score,reason,authors,venue\n1,d"),
        (["--format", "bibtex"], r"^@misc\{d\d+,\n  title"),
        (["--format", "jsonl", "--details", "--ranker", "tfidf"], r'"titles": .*"reasons": \["similar words'),
    ],
)
def test_the_command_has_four_formats(folder, options, shown):
    result = run(folder, "--text", ON_ONE, "--author", "Author 1-0", "--year", 2012, *options)
    assert re.search(shown, result.stdout)


def test_the_command_names_a_mistake_before_it_prints(folder, tmp_path):
    (path := tmp_path / "queries.jsonl").write_text('{"id": "d1"}\n{"id": "unheard of"}')
    result = run(folder, "--queries", path)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "line 2" in result.stderr
    assert "Give a DRAFT" in run(folder).stderr


def test_memory_does_not_grow_with_the_square_of_the_corpus():
    count = 6000
    corpus = Corpus.from_tokens(
        [["common", f"w{row % 50}"] for row in range(count)],
        mentions=[(row, 0, 1) for row in range(1, count)],
        authors=[["Everywhere, E."]] * count,
    )
    tracemalloc.start()
    for _ in make_ranker("default", corpus, questions=4).scores(map(corpus.query, range(10))):
        pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < count**2
