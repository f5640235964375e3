"""The public path of `card_envs._display.drawing`."""

from card_envs._display.drawing import *  # noqa: F403
