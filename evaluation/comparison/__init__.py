"""Compare models and rankers on the same splits."""
