"""The limits that a game's options need."""

from card_envs._util.limits import MAX_CHIPS, MAX_COUNT, MAX_SEATS, MAX_SIMULATIONS

__all__ = ["MAX_CHIPS", "MAX_COUNT", "MAX_SEATS", "MAX_SIMULATIONS"]
