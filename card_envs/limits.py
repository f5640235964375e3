"""An earlier import path, which games that were copied from 27 points still use."""

from card_envs._util.limits import MAX_COUNT, MAX_SEATS

__all__ = ["MAX_COUNT", "MAX_SEATS"]
