"""`Fit`: one handle on a run and on all that can be made from it.

Its methods import what they need when they are called, so that the first sweep does not wait for plots.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from citezoo.corpus import Corpus, Document
from citezoo.corpus.files import StrPath
from citezoo.inference import Posterior
from citezoo.inference.runs.folder import CHECKPOINT_SECONDS, FitFolder, load_run
from citezoo.inference.runs.run import Run
from citezoo.inference.runs.runner import Runner
from citezoo.inference.sampling import resume
from citezoo.models import Model
from citezoo.models.priors import Priors

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from citezoo.evaluation import Diagnosis
    from citezoo.evaluation.ldavis import PreparedTopics
    from citezoo.evaluation.plots.gallery import Gallery
    from citezoo.evaluation.report import Report
    from citezoo.prediction import Ranker
    from citezoo.prediction.asking import Queries
    from citezoo.prediction.recommender import Recommender
    from citezoo.prediction.table import Recommendations

TOPICS_IN_REPR = 10


class Fit:
    """A model fitted to a corpus. `citezoo.fit` and `Fit.load` make one.

    A topic has the same number in every table, plot and export. Predictions pool all chains, and a
    table averages each topic over only the chains that found it.
    """

    def __init__(self, run: Run, model: Model | None = None, folder: StrPath | None = None) -> None:
        self.run, self._model = run, model
        self._folder = folder and Path(folder).expanduser().absolute()

    @property
    def corpus(self) -> Corpus:
        return self.run.corpus

    @property
    def model(self) -> str:
        """The model's name."""
        return self.run.settings.model

    @property
    def priors(self) -> Priors:
        """Every table's prior, defaults included."""
        return self.run.settings.priors

    @property
    def engine(self) -> str:
        """The name of the engine that made the fit."""
        return self.run.settings.engine

    @property
    def finished(self) -> bool:
        """False if the run was interrupted. `extend` finishes it."""
        return self.run.finished

    @cached_property
    def posterior(self) -> Posterior:
        """The arrays behind every result, chain by chain."""
        return Posterior.of(self.run)

    @cached_property
    def idata(self) -> xr.DataTree:
        """The draws, with their topics aligned, for ArviZ."""
        from citezoo.evaluation.idata import to_idata

        return to_idata(self.posterior)

    def diagnose(self) -> Diagnosis:
        """Whether the chains are mixed, multimodal, drifting or undetermined, why, and what to do next."""
        from citezoo.evaluation import diagnose

        return diagnose(self.posterior)

    def report(self, path: StrPath | None = None) -> Report:
        """The diagnosis, the topics and predictive checks as one page, which a `path` saves."""
        from citezoo.evaluation.report import report

        page = report(self.posterior)
        if path is not None:
            page.save(path)
        return page

    @cached_property
    def plot(self) -> Gallery:
        """The plots, such as `fit.plot.progress()` and `fit.plot.citation_graph()`. Print it for the list."""
        from citezoo.evaluation.plots.gallery import Gallery

        return Gallery(self.posterior)

    def to_pyldavis(self, **options: Any) -> PreparedTopics:
        """The topics for `pyLDAvis.display` or `save_html`. The options are those of `pyLDAvis.prepare`."""
        from citezoo.evaluation.ldavis import to_pyldavis

        return to_pyldavis(self.posterior, **options)

    def topics(self, words: int = 8) -> pd.DataFrame:
        """A topic a row: its share of the tokens, the share of chains that found it, and its top words."""
        from citezoo.evaluation.topics import overview

        return overview(self.posterior, words)

    def top_words(self, n: int = 10) -> pd.DataFrame:
        """Each topic's likeliest words, by topic and rank."""
        from citezoo.evaluation.topics import top_words

        return top_words(self.posterior, n)

    def top_cited(self, n: int = 5) -> pd.DataFrame:
        """The documents that each topic cites most, by topic and rank."""
        from citezoo.evaluation.topics import top_cited

        return top_cited(self.posterior, n)

    def top_documents(self, n: int = 5) -> pd.DataFrame:
        """The documents with the largest share of each topic, by topic and rank."""
        from citezoo.evaluation.topics import top_documents

        return top_documents(self.posterior, n)

    def table(self, name: str) -> pd.DataFrame:
        """The mean of "doc_topics", "topic_words", "topic_links" or another table, with a topic a column."""
        from citezoo.evaluation.topics import table

        return table(self.posterior, name)

    def learned(self, name: str) -> float | pd.Series | pd.DataFrame:
        """The mean of what a prior samples, as in "doc_topics_concentration" or "doc_topics_correlation"."""
        from citezoo.evaluation.learned import learned

        return learned(self.posterior, name)

    def influence(self, id: str | None = None) -> pd.DataFrame:
        """The share of a paper's words that each of its references gave, in citation-influence or copycat."""
        from citezoo.evaluation.influence import influence

        return influence(self.posterior, id)

    def tree(self, words: int = 8) -> pd.DataFrame:
        """The topics of topic-block as a tree, each before its children."""
        from citezoo.evaluation.tree import tree

        return tree(self.posterior, words)

    def mixtures(self) -> pd.DataFrame:
        """Each document's share of each topic."""
        return self.table("doc_topics")

    def infer(self, texts: str | Document | Iterable[str | Document]) -> pd.DataFrame:
        """The mixtures of new texts, a row each. A text with no known word gets the prior's mean."""
        from citezoo.evaluation.topics import inferred

        return inferred(self.posterior, [texts] if isinstance(texts, str | Document) else texts)

    def recommend(
        self,
        queries: Queries | None = None,
        *,
        top: int = 10,
        ranker: str | Ranker = "default",
        **fields: Any,
    ) -> Recommendations:
        """What to cite, as a DataFrame of id, title, year, score and reason.

        `recommend(id="p1")` asks what a document of the corpus is missing, and `recommend(text="…")` what
        a draft should cite. Each `[@?]` in a text gets a list of its own. The first call trains the ranker.

        Args:
            queries: A text, a dict or `Document`, a `Path`, or many of these.
            top: How many documents for each query or spot.
            ranker: A name from `citezoo.prediction.RANKERS`, or what `Fit.ranker` gave.
            fields: One query's `id`, or its `text` or `file` with any of `title`, `authors`, `year`,
                `venue` and `cites`.
        """
        return self._recommender.recommend(queries, top, ranker, **fields)

    def ranker(self, name: str = "default", **options: Any) -> Ranker:
        """A ranker from `citezoo.prediction.RANKERS`. What it learns is saved with the fit."""
        return self._recommender.ranker(name, **options)

    @cached_property
    def _recommender(self) -> Recommender:
        from citezoo.prediction.recommender import Recommender

        return Recommender(self.posterior, self._folder)

    def extend(
        self,
        draws: int | None = None,
        warmup: int = 0,
        *,
        model: Model | None = None,
        progress: bool | None = None,
        **resources: Any,
    ) -> Fit:
        """Continue the chains, and return the longer fit. This one stays as it is.

        Args:
            draws: How many more. By default an interrupted run is finished, and a finished one is doubled.
            warmup: Sweep this often first, and count all draws so far as warm-up. This is the cure for drift.
            model: Your own model function, which a loaded fit does not hold.
            resources: `threads`, `client` and `scratch`, as for `citezoo.fit`.
        """
        model = model or self._model
        return finish(resume(self.run.extended(draws, warmup), model, **resources), model, progress)

    def save(self, folder: StrPath, overwrite: bool = False) -> None:
        """Write the fit, its corpus and its trained rankers. Only `overwrite` replaces another fit."""
        with FitFolder(folder) as target:
            if not overwrite:
                target.check_superseded_by(self.run)
            target.write(self.run)
            if self.run.draws and (self._folder or "_recommender" in vars(self)):
                self._recommender.library.store.save(target.path)
        self._folder = self._folder or target.path.absolute()

    @classmethod
    def load(cls, folder: StrPath) -> Fit:
        """Open what `save` or `fit(out=…)` wrote."""
        return cls(load_run(folder), folder=folder)

    def describe(self, topics: int | None = TOPICS_IN_REPR) -> str:
        """The run and its largest topics, or all of them, as text."""
        from citezoo.evaluation.description import as_text

        return as_text(self.run, self.topics() if self.run.draws else None, topics)

    def __repr__(self) -> str:
        return self.describe()

    def _repr_html_(self) -> str:
        from citezoo.evaluation.description import as_html

        return as_html(self.run, self.topics() if self.run.draws else None)


def finish(
    runner: Runner,
    model: Model | None,
    progress: bool | None,
    folder: FitFolder | None = None,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
) -> Fit:
    """Run to the end. After Ctrl-C, return what there is."""
    try:
        if folder:
            folder.finish(runner, progress, checkpoint_seconds)
        else:
            runner.finish(progress)
    except KeyboardInterrupt:
        kept = f"Interrupted after {runner.run.sweeps:,} sweeps and {runner.run.draws:,} draws."
        warnings.warn(f"{kept} `extend()` finishes the run.", InterruptedWarning, stacklevel=3)
    return Fit(runner.run, model, folder.path if folder else None)


class InterruptedWarning(UserWarning):
    """A fit holds less than was asked for."""
