"""Measuring agents."""

from card_envs.evaluation._evaluate import compare, evaluate
from card_envs.evaluation._ladder import Ladder, Pairing, ladder
from card_envs.evaluation._results import Comparison, Evaluation

__all__ = ["Comparison", "Evaluation", "Ladder", "Pairing", "compare", "evaluate", "ladder"]
