"""Whether the chains can be trusted, and what to do if not."""
