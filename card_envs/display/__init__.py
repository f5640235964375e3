"""An earlier import path; see `card_envs.engine`."""
