"""Defaults that several layers share. A command can read them without loading numba."""

DEFAULT_EPISODES = 10_000
YOU = "You"


def seat_names(players: int, viewer: int | None = None) -> list[str]:
    return [YOU if seat == viewer else f"Seat {seat}" for seat in range(players)]
