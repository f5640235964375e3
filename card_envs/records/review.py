"""The public path of a review, which is built on records and so loads by name."""

from importlib import import_module
from typing import Any

__all__ = ["Decision", "Review", "deals_of", "review"]  # noqa: F822


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("card_envs._play.hands" if name == "deals_of" else "card_envs._play.review"), name)
