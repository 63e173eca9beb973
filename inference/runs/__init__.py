"""A run from its settings to its folder: the loop that drives the chains, and what it keeps of them."""
