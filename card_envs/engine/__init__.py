"""What a game's author imports. Each name loads on first use, so that a command can start without numba."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from card_envs import checks
    from card_envs._ui.display.presentation import HintRequest, News, Position, Presentation
    from card_envs.engine import bits, rng
    from card_envs.engine.driver import Array, Rules, compile_rules, slot_dtype
    from card_envs.engine.inputs import Encoder, Restriction
    from card_envs.engine.jit import Record, rule
    from card_envs.engine.layout import Layout
    from card_envs.engine.ruleset import Note, Ruleset, lower_case
    from card_envs.engine.scratch import scratch_numbers
    from card_envs.engine.state import TERMINATED, TRUNCATED, pay, state_dtype

__all__ = [
    "TERMINATED", "TRUNCATED", "Array", "Encoder", "HintRequest", "Layout", "News", "Note", "Position", "Presentation",
    "Record", "Restriction", "Rules", "Ruleset", "bits", "checks", "compile_rules", "lower_case", "pay", "rng", "rule",
    "scratch_numbers", "slot_dtype", "state_dtype",
]  # fmt: skip

_MODULES = {"bits": ".bits", "checks": "..checks", "rng": ".rng"}
_HOMES = (".jit", ".layout", ".scratch", ".state", ".driver", ".inputs", ".ruleset", ".._ui.display.presentation")


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name in _MODULES:
        return import_module(_MODULES[name], __name__)
    homes = (import_module(home, __name__) for home in _HOMES)
    return next(getattr(home, name) for home in homes if hasattr(home, name))
