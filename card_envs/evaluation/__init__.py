"""Measuring agents."""

from card_envs.evaluation._evaluate import compare, evaluate
from card_envs.evaluation._exploitability import Exploitability, exploitability
from card_envs.evaluation._ladder import Ladder, Pairing, ladder
from card_envs.evaluation._results import Comparison, Evaluation

__all__ = [
    "Comparison",
    "Evaluation",
    "Exploitability",
    "Ladder",
    "Pairing",
    "compare",
    "evaluate",
    "exploitability",
    "ladder",
]
