"""Make a corpus of the words and links that a model's sites drew."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import jax
import numpy as np
from numpy.typing import NDArray
from numpyro import handlers

from citezoo.corpus import Corpus
from citezoo.corpus.assemble import link_fields
from citezoo.inference.structure import Arrays
from citezoo.inference.tracing.sites import Site, abstract_latents, distribution
from citezoo.models import RowCategorical
from citezoo.models.pairs import Pairs

Trace = dict[str, Site]


def as_corpus(trace: Trace, model: Callable[[Corpus], None], like: Corpus) -> Corpus:
    """`trace` is of `model(like)`. Each observed site is redrawn, with its old value in its `infer`."""
    places = _places(model, like)
    return replace(like, **_texts(trace, places, like), **_links(trace, places, like), notes={})


def _places(model: Callable[[Corpus], None], like: Corpus) -> Arrays:
    """Where each word site's tokens stand in `like.words`, found by putting a new word at each place."""
    known, places = len(like.vocabulary), {}
    # There are more of them than documents, so that no table of links is taken for one of words.
    marks = tuple(f"\0{place}" for place in range(len(like.words) + len(like)))
    marked = replace(
        like,
        vocabulary=like.vocabulary + marks,
        words=np.arange(known, known + len(like.words), dtype=np.int32),
    )

    def look(unknown: jax.Array) -> None:
        with jax.ensure_compile_time_eval():
            trace = handlers.trace(abstract_latents(partial(model, marked), unknown)).get_trace()
        for name, site in trace.items():
            if site.get("is_observed") and _columns(site) == len(marked.vocabulary):
                places[name] = np.asarray(site["value"]).ravel() - known

    jax.eval_shape(look, 0.0)
    return places


def _columns(site: Site) -> int | None:
    return fn.columns if isinstance(fn := distribution(site), RowCategorical) else None


def _document_sites(trace: Trace, places: Arrays, like: Corpus) -> list[tuple[Site, NDArray | None]]:
    """The sites that emit documents, each with its tokens' citing documents. A pool's tokens have none."""
    choices = {id(site["value"]): distribution(site) for site in trace.values() if "fn" in site}
    found = []
    for name, site in trace.items():
        if "observed" in site.get("infer", ()) and name not in places and _columns(site) == len(like):
            choice: Any = choices.get(id(distribution(site).row))
            by_document = isinstance(choice, RowCategorical) and np.shape(choice.table)[0] == len(like)
            found.append((site, np.asarray(choice.row) if by_document else None))
    return found


def _texts(trace: Trace, places: Arrays, like: Corpus) -> dict[str, Any]:
    """Each word goes to its place. A document that is only in a pool gets the words that land in it."""
    landings = {
        id(distribution(x).row): x for x, citing in _document_sites(trace, places, like) if citing is None
    }
    documents, words = like.tokens().document, like.words.copy()
    is_written, pooled = np.zeros(len(words), bool), np.zeros((2, 0), int)
    for name, where in places.items():
        if landing := landings.get(id(distribution(trace[name]).row)):
            pooled = np.hstack([pooled, [landing["value"], trace[name]["value"]]])
        else:
            words[where], is_written[where] = np.ravel(trace[name]["value"]), True
    if pooled.size:
        pooled = pooled[:, ~np.isin(pooled[0], documents[is_written]) & ~np.isin(pooled[0], like.links[:, 0])]
        documents, words = np.hstack([[documents[is_written], words[is_written]], pooled])
    offsets = np.append(0, np.cumsum(np.bincount(documents, minlength=len(like))))
    return {"words": words[np.argsort(documents, kind="stable")], "offsets": offsets}


def _links(trace: Trace, places: Arrays, like: Corpus) -> dict[str, Any]:
    """Each link goes to the document that its first token drew. A model that explains no links keeps them."""
    for site in trace.values():
        if isinstance(site.get("fn"), Pairs):
            return link_fields(len(like), site["value"])
    drawn: dict[tuple[int, int], int] = {}
    for site, citing in _document_sites(trace, places, like):
        if citing is not None:
            for link in np.column_stack([citing, site["infer"]["observed"], site["value"]]).tolist():
                drawn.setdefault((link[0], link[1]), link[2])
    links = [(citing, drawn.get((citing, cited), cited)) for citing, cited in like.links.tolist()]
    return link_fields(len(like), links, [(*links[link], at) for link, at in like.mentions.tolist()])
