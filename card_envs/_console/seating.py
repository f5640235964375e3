"""Asking who plays, where the command line leaves it open."""

from collections.abc import Sequence

from rich.text import Text

from card_envs._console.dialog import Dialog
from card_envs._display.screen import Scene
from card_envs._play.seating import Seat, checked_name


def ask_players(dialog: Dialog, choices: Sequence[int]) -> int:
    span = f"{choices[0]} to {choices[-1]}"

    def understand(typed: str) -> int:
        if typed not in map(str, choices):
            raise ValueError(f"type a number from {span}")
        return int(typed)

    return dialog.ask(dialog.page("players", []), f"How many players, people and computers? [{span}]", understand)


def ask_names(dialog: Dialog, seats: Sequence[Seat]) -> None:
    for number, seat in enumerate(seats, start=1):
        if seat.is_person and not seat.name:
            _ask_name(dialog, seats, number)


def _ask_name(dialog: Dialog, seats: Sequence[Seat], number: int) -> None:
    seat, look = seats[number - 1], dialog.screen.look
    earlier = enumerate(seats[: number - 1], start=1)
    scene = dialog.page(
        "players", [Text(f"{place}. {look.safe(other.name or other.spec)}") for place, other in earlier]
    )
    if not dialog.screen.redraws:
        scene = Scene()  # the answers are still in view
    prompt = f"Name of player {number}" + " (Enter seats the computer)" * bool(seat.stand_in)
    seat.name = dialog.ask(
        scene, prompt, lambda typed: checked_name(typed, seats) if typed or not seat.stand_in else "", letters=False
    )
    if not seat.name:
        seat.spec = seat.stand_in
