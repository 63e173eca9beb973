"""Documents, their words and the links between them."""

from citezoo.corpus.contexts import Contexts, Tokens
from citezoo.corpus.corpus import Corpus

__all__ = ["Contexts", "Corpus", "Tokens"]
