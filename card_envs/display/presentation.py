"""The public path of `card_envs._display.presentation`."""

from card_envs._display.presentation import *  # noqa: F403
