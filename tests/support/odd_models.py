"""LDA with one line changed, so that it leaves the shape that Gibbs can run."""

from contextlib import nullcontext

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro import handlers

from citezoo.models import choose, emit


def tables(corpus, topics):
    with numpyro.plate("documents", len(corpus)):
        theta = numpyro.sample("theta", dist.Dirichlet(np.ones(topics)))
    with numpyro.plate("topic", topics):
        phi = numpyro.sample("phi", dist.Dirichlet(np.ones(len(corpus.vocabulary))))
    return theta, phi


def write(corpus, theta, phi, around_both=None, around_word=None):
    tokens = corpus.tokens()
    with numpyro.plate("tokens", len(tokens)), around_both or nullcontext():
        topic = choose("z", theta, tokens.document)
        with around_word or nullcontext():
            emit("w", phi, topic, tokens.word)
    return topic


def regular(corpus, topics):
    write(corpus, *tables(corpus, topics))


def with_factor(corpus, topics):
    theta, phi = tables(corpus, topics)
    write(corpus, theta, phi)
    numpyro.factor("pull", 20 * jnp.log(phi[:, 0]).sum())


def with_scale(corpus, topics):
    write(corpus, *tables(corpus, topics), around_both=handlers.scale(scale=2.0))


def with_mask(corpus, topics):
    write(corpus, *tables(corpus, topics), around_both=handlers.mask(mask=corpus.words != 0))


def with_masked_words(corpus, topics):
    write(corpus, *tables(corpus, topics), around_word=handlers.mask(mask=corpus.words != 0))


def with_categorical(corpus, topics):
    (theta, phi), tokens = tables(corpus, topics), corpus.tokens()
    with numpyro.plate("tokens", len(tokens)):
        topic = numpyro.sample("z", dist.Categorical(theta[tokens.document]))
        numpyro.sample("w", dist.Categorical(phi[topic]), obs=tokens.word)


def with_response(corpus, topics):
    (theta, phi), tokens = tables(corpus, topics), corpus.tokens()
    with numpyro.plate("tokens", len(tokens)):
        topic = choose("z", theta, tokens.document)
        emit("w", phi, topic, tokens.word)
        numpyro.sample("y", dist.Normal(topic * 1.0), obs=np.linspace(0, 1, len(tokens)))


def with_coupled_topics(corpus, topics):
    numpyro.factor("agreement", -jnp.var(write(corpus, *tables(corpus, topics))))


def with_free_words(corpus, topics):
    words = len(corpus.vocabulary)
    phi = numpyro.param("phi", np.full((topics, words), 1 / words), constraint=dist.constraints.simplex)
    with numpyro.plate("documents", len(corpus)):
        theta = numpyro.sample("theta", dist.Dirichlet(np.ones(topics)))
    write(corpus, theta, phi)


def with_subsample(corpus, topics):
    (theta, phi), tokens = tables(corpus, topics), corpus.tokens()
    with numpyro.plate("tokens", len(tokens), subsample_size=2) as some:
        emit("w", phi, choose("z", theta, jnp.asarray(tokens.document)[some]), jnp.asarray(tokens.word)[some])
