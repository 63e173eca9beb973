"""`citezoo.evaluate`."""

from collections.abc import Iterable
from typing import Any

from citezoo.corpus import Corpus
from citezoo.corpus.files import StrPath
from citezoo.evaluation.comparison.cells import Cell
from citezoo.evaluation.comparison.design import Design, whole_numbers
from citezoo.evaluation.comparison.grid import run_grid
from citezoo.evaluation.comparison.methods import Models, Rankers, check_labels, read_models, read_rankers
from citezoo.evaluation.comparison.results import Evaluation
from citezoo.inference.sampling import check_corpus
from citezoo.prediction import RANKERS


def evaluate(
    corpus: Corpus,
    models: Models | None = None,
    topics: int | Iterable[int] = 20,
    *,
    radius: int | Iterable[int] | None = None,
    rankers: Rankers = (),
    out: StrPath | None = None,
    threads: int | None = None,
    client: Any = None,
    progress: bool | None = None,
    **options: Any,
) -> Evaluation:
    """Compare models and rankers on the same seeded splits, beside the most-cited and TF-IDF baselines.

    Args:
        models: Names from the zoo or model functions. By default LDA and its four linked variants.
            A dictionary gives them labels and settings of their own:
            `{"smooth": {"model": "lda", "priors": {"doc_topics": 1.0}}}`.
        topics: One number of topics or several.
        radius: One radius of the citation contexts or several. By default the corpus's.
        rankers: More rankers, by name, or as a dictionary like that of `models` with the key "ranker".
            One that needs topics runs on every model.
        out: A folder in which each finished cell is kept. A later call computes only what it lacks.
        threads: How many cores to use. By default all.
        client: A Dask client, whose workers then run the cells. The results are the same.
        progress: Whether to show a progress bar. By default terminals and notebooks get one.
        options: The fields of `Design`, such as `split`, `repeats`, `share`, `seed` and `k`. All else
            is for the fits, as in `citezoo.fit`, which here default to 2 chains of 250 + 50 sweeps.
    """
    check_corpus(corpus)
    design = Design.take(options)
    design.make_split(corpus, 0)  # a split that cannot be made should not wait for a worker
    radii = whole_numbers("radius", corpus.radius if radius is None else radius, 0)
    asked, fits = read_rankers(rankers), read_models(models, corpus, options | {"topics": topics})
    plain = tuple(each for each in asked if not RANKERS[each.target].needs_topics)
    topical = tuple(each for each in asked if RANKERS[each.target].needs_topics)
    check_labels(fits, plain)
    if topical and not fits:
        raise ValueError(f"{topical[0].label} needs topics, so give at least one model.")

    tasks = [*((topical, model) for model in fits), (plain, None)]
    cells = [
        Cell(design, split, each, *task) for task in tasks for each in radii for split in range(design.splits)
    ]
    values = run_grid(corpus, cells, out, threads, client, progress)
    if values.empty:
        raise ValueError("There is nothing to measure: no model was given, and no split has a link to find.")
    settings = {model.label: model.described for model in fits}
    return Evaluation(corpus, design, settings, values)
