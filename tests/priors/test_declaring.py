"""Priors as plain data, from Python and from TOML, and the errors for bad ones."""

import json
from dataclasses import dataclass
from functools import partial

import numpy as np
import numpyro.distributions as dist
import pandas as pd
import pytest
from click.testing import CliRunner

import citezoo
from citezoo import Corpus, Document, models
from citezoo.commands import main
from citezoo.inference.tracing.reader import read_structure
from citezoo.priors import (
    FAMILIES,
    Dirichlet,
    DirichletRegression,
    LogisticNormal,
    Prior,
    SampledDirichlet,
    Seeded,
    StickBreaking,
    checked_priors,
    priors_from_plain,
    priors_to_plain,
    read_priors,
)

QUICK = {"chains": 1, "warmup": 2, "draws": 2}


def concentration(corpus, table, prior):
    structure = read_structure(partial(models.link_lda, corpus, 3, {table: prior}), corpus)
    return structure.tables[table].concentration


def test_a_prior_comes_back_from_json_as_it_was(prior):
    plain = json.loads(json.dumps(priors_to_plain({"doc_topics": prior})))
    assert priors_from_plain(plain) == checked_priors({"doc_topics": prior})


def test_priors_print_and_compare():
    assert repr(StickBreaking(2)) == "StickBreaking(spread=2.0, shape=1.0, rate=1.0)"
    assert len(repr(Dirichlet(np.ones(10_000)))) < 100
    assert Dirichlet(np.array([1, 2])) == Dirichlet([1.0, 2.0]) != Dirichlet([2, 1])
    assert Seeded([["a"], [], ["b"]]) == Seeded({"0": "a", 2: ("b",)})
    assert checked_priors({"x": dist.Dirichlet(np.ones(2))}) == {"x": Dirichlet([1, 1])}


def test_metadata_may_be_a_data_frame():
    frame = pd.DataFrame({"pages": [3, None], "kind": ["note", pd.NA]}, index=["a", "b"])
    assert DirichletRegression(metadata=frame).metadata == {"pages": {"a": 3.0}, "kind": {"a": "note"}}


def test_the_frequency_base_follows_words_and_citations():
    corpus = Corpus.from_tokens([["a", "a", "a"], ["b"], []], links=[(0, 1), (2, 1)])
    frequent = Dirichlet(0.6, base="frequency")
    assert concentration(corpus, "topic_words", frequent).ravel() == pytest.approx([0.8, 0.4])
    assert concentration(corpus, "topic_links", frequent).ravel() == pytest.approx([0.36, 1.08, 0.36])


def test_a_seed_word_is_read_as_the_texts_were():
    texts = [Document(id=str(n), text="Parsing grammars " * 9, cites=["0"]) for n in range(3)]
    corpus = citezoo.load(texts, stem=True)
    found = concentration(corpus, "topic_words", Seeded({1: ["Parsed"]}, concentration=0.5))
    assert found[corpus.vocabulary.index("pars")].tolist() == [0.5, 27.5, 0.5]


TOML = """
topic_links = 0.2
pool_topics = "stick-breaking"

[doc_topics]
family = "logistic-normal"
covariates = ["year"]

[topic_words]
family = "seeded"
seeds = { 1 = ["t0_0", "t0_1"] }
"""
IN_PYTHON = {
    "topic_links": 0.2,
    "pool_topics": StickBreaking(),
    "doc_topics": LogisticNormal(["year"]),
    "topic_words": Seeded({1: ["t0_0", "t0_1"]}),
}


def test_the_command_line_reads_the_same_priors_from_toml(corpus, tmp_path):
    (tmp_path / "priors.toml").write_text(TOML, encoding="utf-8-sig")
    corpus.save(tmp_path / "texts.corpus")
    options = ["--model=link-plsa-lda", "--topics=3", "--chains=1", "--warmup=2", "--draws=2", "--no-report"]
    paths = [tmp_path / "texts.corpus", "--out", tmp_path / "run", "--priors", tmp_path / "priors.toml"]
    result = CliRunner().invoke(main, ["fit", *map(str, paths), *options])
    assert result.exit_code == 0, result.output
    assert citezoo.Fit.load(tmp_path / "run").priors == IN_PYTHON


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("doc_topics = ", "priors.toml: Invalid value"),
        ('doc_topics = "ctm"', "no family 'ctm'.* logistic-normal"),
        ("[doc_topics]\nfamily = 'seeded'", "needs the setting 'seeds'"),
        ("[doc_topics]\nfamily = 'stick-breaking'\nspred = 2", "no setting 'spred'. It has spread, shape"),
        ("[doc_topics]\nfamily = 'sampled-dirichlet'\nper_topic = 'no'", "true or false"),
        ("doc_topics = true", "'doc_topics' is not valid.* above 0"),
        ("doc_topics = [[1], [1, 2]]", "above 0"),
    ],
)
def test_a_bad_file_says_what_is_valid(tmp_path, text, message):
    (tmp_path / "priors.toml").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_priors(tmp_path / "priors.toml")


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        (0.1, "must name each table"),
        ({"doc_topic": 0.1}, "no table 'doc_topic'. Its tables are doc_topics, topic_words, topic_links"),
        ({"doc_topics": 0}, "above 0"),
        ({"doc_topics": float("nan")}, "above 0"),
        ({"doc_topics": None}, "above 0"),
        ({"doc_topics": [1, 2]}, r"3 \(one for each topic\).* its shape is \(2,\)"),
        ({"doc_topics": Dirichlet(1, base="frequency")}, "over words or cited documents"),
        ({"doc_topics": dist.Gamma(1, 1)}, "simplex.* SampledDirichlet"),
        ({"doc_topics": dist.Dirichlet(np.ones(4)).expand([45])}, r"must have shape \(3,\)"),
        ({"topic_words": Seeded({0: ["t0_99"]})}, "'t0_99' is not among the 36 words.* 't0_9'"),
        ({"topic_words": Seeded({3: ["t0_0"]})}, "numbered 0 to 2"),
        ({"topic_links": Seeded({0: ["t0_0"]})}, "not among the 45 ids"),
        ({"topic_words": StickBreaking()}, "belongs on a mixture"),
        ({"topic_words": DirichletRegression("year")}, "belong on doc_topics or topic_links"),
        ({"doc_topics": DirichletRegression(metadata={"age": {"elsewhere": 1}})}, "no two documents differ"),
        ({"doc_topics": LogisticNormal(metadata={"age": {"d0": 1, "d1": "old"}})}, "mixes numbers and text"),
    ],
)
def test_a_prior_that_does_not_fit_is_refused(corpus, declared, message):
    with pytest.raises(ValueError, match=message):
        citezoo.fit("link-lda", corpus, 3, priors=declared, **QUICK)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Seeded(["parsing", "grammar"]), "which topic"),
        (lambda: Seeded({"syntax": ["parsing"]}), "topic numbers"),
        (lambda: Seeded({}), "empty"),
        (lambda: SampledDirichlet(rate=-1), "`rate` must be a number above 0"),
        (lambda: SampledDirichlet(base="citations"), "uniform, frequency"),
        (lambda: DirichletRegression("years"), "Choose from year, venue"),
        (lambda: DirichletRegression(), "needs `covariates`"),
    ],
)
def test_bad_settings_are_refused_at_once(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_new_family_is_one_class(corpus, tmp_path):
    @dataclass(frozen=True)
    class Tilted(Prior):
        slope: float = 1.0

        def distribution(self, table):
            return dist.Dirichlet(1 + self.slope * np.arange(table.shape[1]))

    (tmp_path / "priors.toml").write_text("doc_topics = { family = 'tilted', slope = 2 }")
    citezoo.fit("lda", corpus, 3, priors=read_priors(tmp_path / "priors.toml"), out=tmp_path / "run", **QUICK)
    fit = citezoo.Fit.load(tmp_path / "run")
    assert fit.priors["doc_topics"] == Tilted(2)
    assert sorted(fit.posterior.doc_prior[0]) == [1, 3, 5]

    del FAMILIES["tilted"]
    without_its_class = citezoo.Fit.load(tmp_path / "run")
    assert without_its_class.top_words().equals(fit.top_words())
    with pytest.raises(ValueError, match="no family 'tilted'"):
        without_its_class.extend()
