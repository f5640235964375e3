"""What a game's author imports. Each name loads on first use, so that a command can start without numba."""

from typing import TYPE_CHECKING

from card_envs._util import lazy

if TYPE_CHECKING:
    from card_envs import checks
    from card_envs._display.presentation import (
        Caution,
        Coach,
        HintRequest,
        News,
        Offer,
        Position,
        Presentation,
        Style,
    )
    from card_envs.engine import bits, rng
    from card_envs.engine.driver import Array, Rules, compile_rules, slot_dtype
    from card_envs.engine.inputs import Encoder, Restriction
    from card_envs.engine.jit import Record, rule
    from card_envs.engine.layout import Layout
    from card_envs.engine.ruleset import Note, Ruleset, lower_case
    from card_envs.engine.scratch import scratch_numbers
    from card_envs.engine.state import TERMINATED, TRUNCATED, pay, state_dtype

__all__ = [
    "TERMINATED", "TRUNCATED", "Array", "Caution", "Coach", "Encoder", "HintRequest", "Layout", "News", "Note", "Offer",
    "Position", "Presentation", "Record", "Restriction", "Rules", "Ruleset", "Style", "bits", "checks", "compile_rules",
    "lower_case", "pay", "rng", "rule", "scratch_numbers", "slot_dtype", "state_dtype",
]  # fmt: skip


_HOMES = (
    "..checks", ".bits", ".rng", ".jit", ".layout", ".scratch", ".state", ".driver", ".inputs", ".ruleset",
    ".._display.presentation",
)  # fmt: skip
__getattr__ = lazy.loader(__name__, __all__, _HOMES)
