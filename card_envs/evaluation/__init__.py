"""Measuring agents."""

from card_envs.evaluation._evaluate import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate"]
