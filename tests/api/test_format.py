"""What earlier releases saved must open whole. Never rewrite a fixture: add a folder for each format."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import citezoo

FORMATS = sorted(Path(__file__).parents[1].glob("fixtures/format-*"))


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def saved(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "saved")


def test_a_saved_corpus_opens_whole(saved):
    corpus = citezoo.load(saved / "papers.corpus")
    assert corpus.ids == ("p1", "p2", "p3")
    assert [corpus.vocabulary[word] for word in corpus.query(1).words] == [
        "topic",
        "model",
        "predict",
        "link",
    ]
    assert (corpus.links.tolist(), corpus.mentions.tolist()) == ([[1, 0], [2, 0], [2, 1]], [[0, 2], [2, 2]])
    metadata = corpus.titles, corpus.authors, corpus.years, corpus.venues, corpus.labels, corpus.dois
    assert [column[0] for column in metadata] == ["Ünï", ("Last, First",), 2010, "AAAI", "a", "10.1000/one"]
    assert (corpus.radius, corpus.left_out) == (2, {"dangling links": 1})
    assert [corpus.vocabulary[word] for word in corpus.encode("The Models").words] == ["model"]


@pytest.mark.parametrize("name", ["gibbs", "em"])
def test_a_saved_fit_opens_whole_and_goes_on(saved, name):
    fit, expected = citezoo.Fit.load(saved / name), json.loads((saved / "expected.json").read_text())[name]
    assert repr(fit.priors) == expected["priors"]
    np.testing.assert_allclose(fit.idata.sample_stats["lp"], expected["lp"], rtol=1e-6)
    for table, values in expected["tables"].items():
        np.testing.assert_allclose(fit.table(table), values, atol=1e-5)
    assert len(fit.recommend(id="p1", ranker="model")) == 2

    longer = fit.extend(3)
    assert longer.run.sweeps > fit.run.sweeps
    longer.save(saved / "longer")
    assert citezoo.Fit.load(saved / "longer").finished
