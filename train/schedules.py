"""A setting that changes during a run: one number, or its values at the start and at the end."""

from typing import Any

from card_envs import checks


def checked_span(name: str, value: Any, low: float, high: float) -> list[float]:
    span = checks.as_list(value)
    if len(span) not in (1, 2):
        raise ValueError(f"{name} must be one number, or two for the start and the end")
    return [checks.number(name, end, low, high) for end in span]


def annealed(span: list[float], progress: float) -> float:
    """A geometric change, or a linear one where that can't be."""
    start, end = span[0], span[-1]
    return float(start ** (1 - progress) * end**progress if start and end else start + (end - start) * progress)
