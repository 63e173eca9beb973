"""What a query may not see has no effect on any feature."""

from dataclasses import replace

import numpy as np
import pytest

from citezoo.corpus.splits import by_time, split_links
from citezoo.inference.engine import LINK_TOPICS
from citezoo.prediction import Library, papers
from citezoo.prediction.columns import choose_columns, measure
from citezoo.prediction.episodes import citing_only, document_episodes, spot_episodes
from citezoo.prediction.features import FEATURES
from citezoo.prediction.view import Scope, Text, View

SPOT = 20


def every_feature(view):
    columns = choose_columns(view.library.holds, (), for_spots=True)
    found = dict(zip((column.name for column in columns), measure(columns, view, SPOT), strict=True))
    if "topics" in view.library.holds:
        published = papers.WSIC_COLUMNS | papers.logit_columns(any_year=False)
        found |= {f"paper's {name}": column(view) * view.candidates for name, column in published.items()}
    return found


def assert_same(first, second):
    assert first.keys() == second.keys()
    for name in first:
        np.testing.assert_allclose(first[name], second[name], rtol=2e-4, atol=1e-6, err_msg=name)


def without_links(posterior, hidden):
    """The same tables, with the hidden links gone from the corpus and from the snapshots."""
    snapshots = tuple(
        tuple({LINK_TOPICS: each[LINK_TOPICS][~hidden]} for each in chain) for chain in posterior.snapshots
    )
    return replace(posterior, corpus=posterior.corpus.without_links(hidden), snapshots=snapshots)


def test_the_corpus_of_these_tests_brings_every_feature_to_life(fit, corpus):
    library = Library(fit.posterior)
    views = (View.of(library, corpus.query(row)) for row in (25, 40, 41))
    assert {name for view in views for name, x in every_feature(view).items() if x.any()} >= set(FEATURES)


@pytest.mark.parametrize("kept", [0, 2])
def test_a_link_hidden_in_training_is_as_good_as_absent(fit, corpus, kept):
    query = corpus.query(40)
    hidden = (corpus.links[:, 0] == 40) & np.isin(corpus.links[:, 1], query.cites[kept:])
    absent = without_links(fit.posterior, hidden)
    assert_same(
        every_feature(View.of(Library(fit.posterior), citing_only(query, query.cites[:kept]))),
        every_feature(View.of(Library(absent), absent.corpus.query(40))),
    )


def test_a_training_draft_sees_no_link_of_its_own_or_of_its_year_and_later(fit, corpus):
    query, years = corpus.query(50), np.array(corpus.years)
    draft = replace(citing_only(query, query.cites[:0]), id=None, row=None)
    absent = without_links(fit.posterior, (years[corpus.links] >= query.year).any(axis=1))
    libraries = Library(fit.posterior), Library(absent)
    views = [View(draft, Text(each, query.words), Scope(each, 50, query.year)) for each in libraries]
    assert_same(*map(every_feature, views))


def test_changing_only_the_hidden_links_changes_no_feature(lda, corpus):
    hidden = np.arange(len(corpus.links)) % 5 == 0
    links = corpus.links.copy()
    links[hidden, 1] = (links[hidden, 1] + 1) % len(corpus)
    splits = [split_links(each, hidden) for each in (corpus, replace(corpus, links=links))]
    assert not np.array_equal(splits[0].cases[9].truth, splits[1].cases[9].truth)
    views = [View.of(Library(replace(lda, corpus=split.train)), split.cases[9].query) for split in splits]
    assert_same(*map(every_feature, views))


def test_changing_only_later_papers_changes_no_feature(corpus):
    first_changed = corpus.years.index(2008)
    words, links = corpus.words.copy(), corpus.links.copy()
    words[corpus.offsets[first_changed] :] = 0
    later = links[:, 0] >= first_changed
    links[later, 1] = (links[later, 1] + 1) % first_changed
    authors = corpus.authors[:first_changed] + (corpus.authors[0],) * (len(corpus) - first_changed)
    splits = [
        by_time(each, year=2007)
        for each in (corpus, replace(corpus, words=words, links=links, authors=authors))
    ]
    # The same corpus gives the same fit, and so the same topic features.
    assert splits[0].train.fingerprint == splits[1].train.fingerprint
    assert_same(*(every_feature(View.of(Library(split.train), split.cases[0].query)) for split in splits))


@pytest.mark.parametrize("episodes", [document_episodes, spot_episodes])
def test_no_training_question_holds_its_answer(corpus, episodes):
    asked = list(episodes(Library(corpus), 150, np.random.default_rng(0)))
    assert {episode.view.query.row is None for episode in asked} == {True, False}
    assert {len(episode.view.query.cites) > 0 for episode in asked} == {True, False}
    for episode in asked:
        query, scope = episode.view.query, episode.view.scope
        assert not np.isin(episode.answers, [*query.cites, *query.mentions[:, 0]]).any()
        assert not scope.live_links[scope.library.link_ends[0] == scope.without].any()
        assert np.isin(episode.answers, corpus.query(scope.without).cites).all()
