"""Five-card draw poker, and tools for ranking hands and choosing discards."""

from card_envs.games.poker.ranking.advice import Choice, advise
from card_envs.games.poker.ranking.hands import CATEGORIES, Hand, evaluate_hand

__all__ = ["CATEGORIES", "Choice", "Hand", "advise", "evaluate_hand"]
