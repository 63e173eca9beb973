"""Compare models and rankers on the same splits, and choose their settings."""

from citezoo.evaluation.comparison.choice import Choice, choose
from citezoo.evaluation.comparison.design import Design
from citezoo.evaluation.comparison.results import Evaluation
from citezoo.evaluation.comparison.study import evaluate

__all__ = ["Choice", "Design", "Evaluation", "choose", "evaluate"]
