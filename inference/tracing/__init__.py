"""Read a model off its NumPyro trace: its sites, what reads what, and its `Structure`."""
