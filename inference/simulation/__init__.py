"""Draw a corpus from a model's prior."""
