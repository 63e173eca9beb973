"""ArviZ's DataTree and pyLDAvis."""

import json

import arviz_stats as azs
import numpy as np
import pytest
import xarray as xr
from support.corpora import planted

import citezoo
from citezoo.priors import SampledDirichlet


def test_the_axes_are_named_and_topics_keep_their_numbers(fit):
    words = fit.idata.posterior["topic_words"]
    assert words.dims == ("chain", "draw", "topic", "word")
    assert list(words.mean(("chain", "draw")).idxmax("word").values) == list(fit.top_words(1)["word"])
    mixtures = fit.idata["chain_means"]["doc_topics"].mean("chain")
    np.testing.assert_allclose(mixtures.sel(document="d7"), fit.mixtures().loc["d7"], atol=1e-5)
    np.testing.assert_array_equal(fit.idata.sample_stats["lp"], fit.posterior.stats["lp"])


def test_netcdf_round_trip(fit, tmp_path):
    fit.idata.to_netcdf(tmp_path / "fit.nc")
    with xr.open_datatree(tmp_path / "fit.nc") as reopened:
        xr.testing.assert_identical(reopened, fit.idata)


@pytest.mark.filterwarnings("ignore:Estimated shape parameter")
def test_models_are_compared_on_the_same_words():
    settings = {"chains": 2, "warmup": 60, "draws": 100, "log_likelihood": 100}
    trees = {
        f"{model} {topics}": citezoo.fit(model, planted(), topics, **settings).idata
        for model, topics in [("lda", 2), ("cite-plsa-lda", 4)]
    }
    xr.testing.assert_equal(*(tree.observed_data["words"] for tree in trees.values()))
    assert list(azs.compare(trees).index) == ["cite-plsa-lda 4", "lda 2"]


def test_sampled_hyperparameters_are_exported_and_watched():
    priors = {"doc_topics": SampledDirichlet(per_topic=True)}
    fit = citezoo.fit("lda", planted(), 4, priors=priors, chains=2, warmup=60, draws=60)
    assert fit.idata.posterior["doc_topics_concentration"].dims == ("chain", "draw", "topic")
    assert fit.diagnose().summary["quantities"]["doc_topics_concentration"] == 4


def test_a_request_past_the_memory_is_refused_with_its_size():
    with pytest.raises(MemoryError, match=r"needs about [\d,.]+ GB"):
        citezoo.fit("lda", planted(), 4, draws=10**9, log_likelihood=True)


def test_pyldavis_keeps_the_numbers_and_the_text(fit, markup):
    pytest.importorskip("pyLDAvis")
    prepared = fit.to_pyldavis(lambda_step=0.5)
    for topic, word in enumerate(fit.top_words(1)["word"]):
        assert prepared.sorted_terms(topic)["Term"].iloc[0] == word
        circles = prepared.token_table.query("Term == @word").nlargest(1, "Freq")["Topic"]
        assert prepared.topic_coordinates["topics"].iloc[circles.item() - 1] == topic
    assert "<" not in prepared.to_json()
    assert set(markup) <= set(json.loads(prepared.to_json())["tinfo"]["Term"])
