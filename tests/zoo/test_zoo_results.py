"""What particular models are for: influence, authors, propensities, communities and trees."""

import json
from functools import cache

import jax
import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from numpyro.infer import MCMC
from support.corpora import planted

import citezoo
from citezoo import Corpus, Document
from citezoo.commands import main
from citezoo.evaluation.zoo import plate_diagram
from citezoo.inference import CollapsedGibbs
from citezoo.models import MODELS
from citezoo.models.pairs import NonLinks, linked_pairs
from citezoo.models.trees import Tree

SCHEDULE = {"chains": 2, "warmup": 100, "draws": 50, "threads": 1}


def text(rng, **themes):
    """So many words of each theme."""
    return [f"{theme}{rng.integers(6)}" for theme, size in themes.items() for _ in range(size)]


@cache
def shaped(model):
    """The new paper has 60%, 20% and none of its words from its three references, and 20% of its own."""
    rng = np.random.default_rng(0)
    tokens = [
        text(rng, a=900),
        text(rng, b=900),
        text(rng, c=900),
        text(rng, a=60, b=20, d=20),
        text(rng, d=900),
    ]
    ids, titles = ["major", "minor", "idle", "new", "uncited"], ["$x_$ costs", None, None, "New", None]
    corpus = Corpus.from_tokens(tokens, [(3, 0), (3, 1), (3, 2)], ids=ids, titles=titles)
    return citezoo.fit(model, corpus, 5, **SCHEDULE)


def test_citation_influence_finds_what_shaped_a_paper():
    table = shaped("citation-influence").influence("new")
    assert table["strength"].sum() == pytest.approx(1)
    assert table["strength"]["major"] > 0.3 > table["strength"]["minor"] > table["strength"]["idle"]
    assert table["strength"]["new"] > 0.15
    assert table["words"]["major"].startswith("a")
    assert np.all((table["low"] <= table["strength"]) & (table["strength"] <= table["high"]))


def test_copycat_gives_every_word_to_a_reference():
    table = shaped("copycat").influence()
    assert table.index[0] == ("new", "major")
    assert len(table) == 3
    assert table["strength"].sum() == pytest.approx(1)


def test_the_picture_has_a_bar_for_each_source_and_leaves_titles_as_text():
    figure = Figure()
    ax = shaped("citation-influence").plot.influence("new", ax=figure.subplots())
    figure.draw_without_rendering()
    assert {label.get_text() for label in ax.get_yticklabels()} == {
        "major: $x_$ costs",
        "minor",
        "idle",
        "(its own)",
    }


def test_influence_and_trees_name_what_they_need():
    with pytest.raises(ValueError, match="cites no document"):
        shaped("copycat").influence("idle")
    with pytest.raises(ValueError, match="Fit 'citation-influence'"):
        shaped("lda").influence()
    with pytest.raises(ValueError, match="Fit 'topic-block'"):
        shaped("lda").tree()


def test_authors_who_never_write_alone_are_told_apart():
    rng, pairs = np.random.default_rng(0), [("a", "b"), ("b", "c"), ("a", "c")] * 8
    corpus = Corpus.from_tokens([text(rng, **dict.fromkeys(pair, 20)) for pair in pairs], authors=pairs)
    fit = citezoo.fit("author-topic", corpus, 3, **SCHEDULE)
    authors, themes = fit.table("author_topics"), fit.topics(words=1)["words"].str[0]
    assert themes[authors.idxmax(axis=1)].tolist() == authors.index.tolist() == ["a", "b", "c"]
    assert authors.max(axis=1).min() > 0.8
    assert themes[fit.infer(Document(text="nothing known", authors=["c"])).iloc[0].idxmax()] == "c"


def test_a_hub_has_the_highest_propensity():
    corpus = planted(links=1)
    tokens = [[corpus.vocabulary[word] for word in corpus.query(row).words] for row in range(len(corpus))]
    with_hub = Corpus.from_tokens(tokens, [*corpus.links.tolist(), *((row, 50) for row in range(54, 120, 4))])
    assert citezoo.fit("pmtlm-dc", with_hub, 4, chains=1).learned("propensities").idxmax() == with_hub.ids[50]


def test_communities_explain_links_that_topics_cannot():
    rng, rows = np.random.default_rng(0), range(60)
    tokens = [text(rng, **{"ab"[row // 2 % 2]: 20}) for row in rows]
    links = [(one, other) for one in rows for other in range(one % 2, one, 2) if rng.random() < 0.3]
    corpus = Corpus.from_tokens(tokens, links, authors=[[f"author {row % 10}"] for row in rows])
    fit = citezoo.fit("topic-link-lda", corpus, 2, communities=2, **SCHEDULE)
    of_topics, of_communities, _ = fit.learned("link_weights")
    assert of_communities > 3 > 1 > abs(of_topics)
    assert fit.learned("author_communities").idxmax(axis=1).tolist() in ([0, 1] * 5, [1, 0] * 5)


def test_a_planted_tree_is_recovered():
    rng, leaves = np.random.default_rng(0), np.arange(80) % 4
    tokens = [text(rng, r=15, **{"xxyy"[leaf]: 15, "abcd"[leaf]: 15}) for leaf in leaves]
    chance = np.where(
        leaves[:, None] == leaves, 0.3, np.where(leaves[:, None] // 2 == leaves // 2, 0.06, 0.005)
    )
    links = np.argwhere(np.triu(rng.random((80, 80)) < chance, 1)).tolist()
    tree = citezoo.fit("topic-block", Corpus.from_tokens(tokens, links), 7, **SCHEDULE | {"chains": 4}).tree(
        words=1
    )
    theme = tree["words"].str[0]
    parents = {theme[topic]: theme[parent] for topic, parent in tree["parent"].dropna().items()}
    assert parents == {"x": "r", "y": "r", "a": "x", "b": "x", "c": "y", "d": "y"}
    assert tree.groupby("level")["link_density"].mean().tolist() == pytest.approx([0.005, 0.06, 0.3], rel=0.6)


@pytest.mark.parametrize("depth", [1, 2, 3, 5])
def test_a_tree_uses_every_topic_once(depth):
    for nodes in range(1, 70):
        tree = Tree.balanced(nodes, depth)
        assert np.unique(tree.paths).tolist() == list(range(nodes))
        assert tree.children.sum(axis=0).max() <= 1
        assert np.array_equal(tree.levels[tree.paths], np.indices(tree.paths.shape)[1])


def test_non_links_are_distinct_unlinked_pairs_that_stand_for_all():
    corpus = planted()
    sample, linked = NonLinks(corpus, 5), set(map(tuple, linked_pairs(corpus).tolist()))
    pairs = set(map(tuple, sample.pairs.tolist()))
    assert len(pairs) == len(sample.pairs)
    assert not pairs & linked
    assert all(0 <= lower < higher < len(corpus) for lower, higher in pairs)
    assert len(pairs) * sample.stands_for == pytest.approx(120 * 119 / 2 - len(linked), rel=0.03)


@pytest.mark.parametrize("name", ["copycat", "rtm", "topic-block"])
def test_numpyros_mcmc_gives_the_draws_that_fit_does(name):
    corpus = planted(documents=12)
    mcmc = MCMC(CollapsedGibbs(MODELS[name]), num_warmup=3, num_samples=4, progress_bar=False)
    mcmc.run(jax.random.key(0), corpus, topics=3)
    fit = citezoo.fit(name, corpus, 3, chains=1, warmup=3, draws=4)
    assert np.asarray(mcmc.get_extra_fields()["lp"]) == pytest.approx(fit.posterior.stats["lp"][0], rel=1e-5)


def test_a_report_is_made_for_a_model_with_parts(tmp_path):
    assert shaped("citation-influence").report(tmp_path / "report.html").verdict
    assert "citation-influence" in (tmp_path / "report.html").read_text()


def test_the_command_lists_the_zoo():
    run = CliRunner().invoke
    assert [entry["name"] for entry in json.loads(run(main, ["models", "--format", "json"]).output)] == list(
        MODELS
    )
    assert "needs words, authors" in run(main, ["models"]).output
    details = run(main, ["models", "copycat"]).output
    assert "inheritance=3.0" in details
    assert "word_topic ← cited_topics, word_source" in details
    assert "Did you mean 'rtm'" in run(main, ["models", "rtmm"]).output


def test_the_command_line_passes_a_models_options(tmp_path):
    planted(documents=12).save(tmp_path / "small.corpus")
    options = "--model topic-block --set depth 2 --topics 7 --chains 1 --warmup 2 --draws 2 --no-report"
    result = CliRunner().invoke(
        main, ["fit", str(tmp_path / "small.corpus"), "--out", str(tmp_path / "fit"), *options.split()]
    )
    assert result.exit_code == 0, result.output
    assert citezoo.Fit.load(tmp_path / "fit").tree()["level"].max() == 1


def test_the_plate_diagram_follows_the_model():
    source = plate_diagram("author-topic").source
    assert "word_author -> word_topic" in source
    assert "label=tokens" in source
