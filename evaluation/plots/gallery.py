"""`fit.plot`: the plots of one posterior, as methods."""

from functools import cached_property

from matplotlib.axes import Axes

from citezoo.evaluation import Diagnosis, diagnose, plots
from citezoo.evaluation.predictive import predictive_check
from citezoo.inference import TOPIC_WORDS, Posterior


class Gallery:
    """Each method draws on `ax`, or on a new figure, and returns the axes."""

    def __init__(self, posterior: Posterior) -> None:
        self._posterior = posterior

    @cached_property
    def _diagnosis(self) -> Diagnosis:
        return diagnose(self._posterior)

    def progress(self, ax: Axes | None = None) -> Axes:
        """The log joint through the warm-up and the draws."""
        return plots.progress(self._posterior, ax)

    def trace(self, variable: str = "lp", element: int = 0, ax: Axes | None = None) -> Axes:
        """The draws of one quantity, such as ("topic_shares", 3)."""
        return plots.trace(self._posterior, variable, element, ax)

    def ranks(self, variable: str = "lp", element: int = 0, ax: Axes | None = None) -> Axes:
        """The ranks of one quantity in each chain."""
        return plots.ranks(self._posterior, variable, element, ax)

    def r_hat(self, ax: Axes | None = None) -> Axes:
        """R-hat of every watched quantity."""
        return plots.r_hat(self._diagnosis, ax)

    def ess(self, ax: Axes | None = None) -> Axes:
        """Bulk and tail ESS of every watched quantity."""
        return plots.ess(self._diagnosis, ax)

    def stability(self, ax: Axes | None = None) -> Axes:
        """How well each chain matches each topic."""
        return plots.stability(self._posterior, ax)

    def shares(self, ax: Axes | None = None) -> Axes:
        """Each topic's share of the tokens."""
        return plots.shares(self._posterior, ax)

    def words(self, topic: int, n: int = 10, ax: Axes | None = None) -> Axes:
        """One topic's likeliest words."""
        return plots.words(self._posterior, topic, n, ax)

    def topic_links(self, ax: Axes | None = None) -> Axes:
        """Which topics cite which."""
        return plots.topic_links(self._posterior, ax)

    def citation_graph(self, documents: int = 400, ax: Axes | None = None) -> Axes:
        """The best-linked documents, coloured by their main topic."""
        return plots.citation_graph(self._posterior, documents, ax)

    def influence(self, id: str, n: int = 12, ax: Axes | None = None) -> Axes:
        """Which references shaped one paper, in a fit of citation-influence or copycat."""
        return plots.influence(self._posterior, id, n, ax)

    def variety(self, table: str = TOPIC_WORDS, ax: Axes | None = None) -> Axes:
        """A predictive check of how many different words a document holds, or for "topic_links" cites."""
        return plots.variety(predictive_check(self._posterior, table), ax)

    def spread(self, table: str = TOPIC_WORDS, ax: Axes | None = None) -> Axes:
        """A predictive check of how many documents hold a word, or for "topic_links" cite a document."""
        return plots.spread(predictive_check(self._posterior, table), ax)

    def __repr__(self) -> str:
        methods = {name: method for name, method in vars(Gallery).items() if not name.startswith("_")}
        return "\n".join(f"{f'fit.plot.{name}()':27}{method.__doc__}" for name, method in methods.items())
