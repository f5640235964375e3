"""An earlier import path; see `card_envs.engine`."""

__all__: list[str] = []
