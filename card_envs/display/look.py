"""The public path of `card_envs._display.look`."""

from card_envs._display.look import *  # noqa: F403
