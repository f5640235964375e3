"""Solving games of hidden cards over ranges. Nothing here knows a particular game, or a screen.

A range is a chance for each class of hand. `card_envs.solve` and `card_envs.exploitability` are built on this.
"""

from card_envs._util import lazy

__all__ = ["Spot"]
__getattr__ = lazy.loader(__name__, __all__, [".spot"])
