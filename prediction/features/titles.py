"""Titles: against each other, and as words that the query's text may hold."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from citezoo.corpus import Recipe
from citezoo.prediction.features.feature import feature
from citezoo.prediction.features.text import full_texts
from citezoo.prediction.library import Library, Vector, once
from citezoo.prediction.vectors import Postings, count_pairs, ratio, sum_rows, terms_of
from citezoo.prediction.view import Text, View

NAMED = "its title's words are in the text"


def title_words(title: str | None) -> list[str]:
    """Lower-cased, without stop words."""
    return Recipe().tokenize(title or "")


@once
def title_index(library: Library) -> tuple[dict[str, int], csr_array, Vector]:
    """Numbers for the words of titles, words × documents, and each title's number of distinct words."""
    numbers: dict[str, int] = {}
    titles = [
        [numbers.setdefault(word, len(numbers)) for word in dict.fromkeys(title_words(title))]
        for title in library.corpus.titles
    ]
    sizes = np.array([len(title) for title in titles])
    words, documents = np.concatenate(titles), np.repeat(np.arange(len(library)), sizes)
    return numbers, count_pairs(words, documents, (len(numbers), len(library))), sizes.astype(np.float32)


@feature("text", "similar title", needs="titles", prior=1)
def title_similarity(view: View) -> Vector:
    """Jaccard's index."""
    numbers, index, sizes = title_index(view.library)
    words = set(title_words(view.query.title))
    shared = sum_rows(index, np.array([numbers[word] for word in words if word in numbers]))
    return ratio(shared, sizes + len(words) - shared)


@once
def title_terms(library: Library, paired: bool) -> tuple[Postings, NDArray, Vector]:
    """The titles in the corpus's own words or phrases, each term's weight, and each title's total."""
    corpus = library.corpus
    # The user's own tokenizer is not saved, and results must not depend on its being there.
    recipe = replace(corpus.recipe, tokenizer=None, tokenizer_probe=None, as_given=False)
    titles = [corpus.word_ids(recipe.tokenize(title or "")) for title in corpus.titles]
    terms = [terms_of(title[title >= 0], paired) for title in titles]
    holders = np.repeat(np.arange(len(corpus)), [len(each) for each in terms])
    index = Postings.of(np.concatenate(terms), holders, len(corpus))
    if paired:
        weights = np.log((len(corpus) + 1) / np.diff(index.counts.indptr), dtype=np.float32)
    else:
        weights = full_texts(library).idf[index.terms]
    return index, weights, weights @ index.counts


@once
def title_coverage(text: Text, paired: bool) -> Vector:
    """How much of each title the text holds. A term counts for more the more often it occurs."""
    index, weights, totals = title_terms(text.library, paired)
    rows, repeats = index.find(terms_of(text.words, paired))
    return ratio(sum_rows(index.counts, rows, weights[rows] * repeats / (repeats + 1)), totals)


@feature("text", NAMED, needs="titles", prior=1)
def title_in_text(view: View) -> Vector:
    return title_coverage(view.text, False)


@feature("text", NAMED, needs="titles")
def title_phrases_in_text(view: View) -> Vector:
    return title_coverage(view.text, True)
