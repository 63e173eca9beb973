"""From a model's name to its function, and back."""

from citezoo.corpus import Corpus
from citezoo.corpus.checks import check_choice
from citezoo.models import MODELS, Model


def find_model(model: str | Model) -> Model:
    if callable(model):
        return model
    check_choice("model", model, MODELS)
    return MODELS[model]


def model_name(model: Model) -> str:
    function = getattr(model, "func", model)
    own = f"{function.__module__}.{getattr(function, '__name__', type(function).__name__)}"
    return next((name for name, known in MODELS.items() if known is model), own)


def default_model(corpus: Corpus) -> str:
    """What the command line fits unless it is told."""
    return "cite-lda" if len(corpus.links) else "lda"
