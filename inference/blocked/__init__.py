"""Blocked Gibbs sampling in JAX, for a GPU."""
