"""Stochastic variational inference in minibatches of documents."""
