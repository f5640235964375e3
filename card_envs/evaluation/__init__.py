"""Measuring agents."""

from card_envs.evaluation._evaluate import Evaluation, evaluate
from card_envs.evaluation._ladder import Ladder, ladder

__all__ = ["Evaluation", "Ladder", "evaluate", "ladder"]
