"""Values that users hand us. A check returns plain Python data, or raises a ValueError that names the limit."""

import math
import reprlib
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from card_envs._util.limits import MAX_TEXT

__all__ = ["as_list", "brief", "flag", "is_list", "is_whole", "known_keys", "number", "one_of", "text", "whole"]

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 60


def brief(value: object) -> str:
    """A user's value for an error message: on one line, short, with control characters escaped."""
    try:
        return " ".join(_BRIEF.repr(value).splitlines())
    except ValueError:  # Python refuses to print an integer of thousands of digits
        return "a huge number"


def is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim == 1)


def as_list(value: Any) -> list[Any]:
    """One value stands for a list of one."""
    return list(value) if is_list(value) else [value]


def whole(name: str, value: Any, low: int, high: int) -> int:
    if not is_whole(value) or not low <= value <= high:
        raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}, not {brief(value)}")
    return int(value)


def number(name: str, value: Any, low: float, high: float) -> float:
    if not isinstance(value, Real) or isinstance(value, bool) or not (low <= value <= high and math.isfinite(value)):  # type: ignore[operator]
        raise ValueError(f"{name} must be a number from {low:,} to {high:,}, not {brief(value)}")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {brief(value)}")
    return str(value)


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{name} must be text, not {brief(value)}")
    if len(value) > MAX_TEXT:
        raise ValueError(f"{name} may have at most {MAX_TEXT:,} characters, not {len(value):,}")
    return value


def known_keys(kind: str, given: Any, valid: Iterable[str]) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise ValueError(f"{kind}s must come as a dict, not {brief(given)}")
    valid = list(valid)
    for key in given:
        if key not in valid:
            raise ValueError(f"unknown {kind} {brief(key)}; the valid ones are {', '.join(valid)}")
    return dict(given)
