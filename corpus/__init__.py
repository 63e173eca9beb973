"""Documents, their words and the links between them."""

from citezoo.corpus.contexts import Contexts, Tokens
from citezoo.corpus.corpus import Corpus
from citezoo.corpus.document import Document
from citezoo.corpus.drafts import read_documents, read_draft
from citezoo.corpus.loading import load
from citezoo.corpus.query import Query
from citezoo.corpus.recipe import Recipe

__all__ = [
    "Contexts",
    "Corpus",
    "Document",
    "Query",
    "Recipe",
    "Tokens",
    "load",
    "read_documents",
    "read_draft",
]
