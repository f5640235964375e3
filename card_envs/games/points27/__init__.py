"""27 points, for two to four players."""

from card_envs.games.points27.solo import SoloModel, SoloState, solo_model

__all__ = ["SoloModel", "SoloState", "solo_model"]
