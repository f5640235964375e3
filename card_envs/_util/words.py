"""Lists and counts in English."""

from collections.abc import Sequence


def listed(words: Sequence[str], last: str = "and") -> str:
    """
    >>> listed(["a", "b", "c"])
    'a, b and c'
    """
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def each_of(number: int, noun: str) -> str:
    """
    >>> each_of(1, "seat"), each_of(3, "seat")
    ('the only seat', 'each of the 3 seats')
    """
    return f"the only {noun}" if number == 1 else f"each of the {number} {noun}s"
