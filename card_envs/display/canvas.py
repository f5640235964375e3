"""The public path of `card_envs._display.canvas`."""

from card_envs._display.canvas import *  # noqa: F403
