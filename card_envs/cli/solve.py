"""`card-envs solve`."""

import io
import math
from pathlib import Path
from typing import Annotated

import typer

from card_envs._util.files import write_atomically
from card_envs.cli import arguments, output


def solve(
    game: arguments.GameName,
    line: Annotated[str, typer.Argument(metavar="[LINE]", help='The moves so far: "raise 6, call, discard 3".')] = "",
    hand: Annotated[str | None, typer.Option(metavar="CARDS", help="Tell what to do with these cards.")] = None,
    against: Annotated[str | None, typer.Option(metavar="AGENT", help="Find the best response to this agent.")] = None,
    sizes: Annotated[str | None, typer.Option(metavar="A,B", help="The bets to consider, in pots, or all-in.")] = None,
    accuracy: Annotated[float | None, typer.Option(metavar="CHIPS", help="The exploitability to stop at.")] = None,
    chart: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the solution as a PNG.")] = None,
    option: arguments.RuleOptions = None,
    as_json: arguments.AsJson = False,
) -> None:
    """Solve a poker spot: both ranges, and each class of hand's moves and values."""
    from card_envs import _solve

    options, shares = arguments.parse_options(game, option), None if sizes is None else arguments.parse_value(sizes)
    with output.waiting("Solving"):
        spot = _solve.solve(game, line, against=against, sizes=shares, accuracy=accuracy, **options)
        number = None if hand is None else spot.class_of(hand)
        data = spot.as_dict()
    if chart:
        spot.chart().save(picture := io.BytesIO(), "png")
        write_atomically(chart, picture.getvalue())
    if number is not None:
        data["hand"] = {"class": spot.classes[number], "strategy": spot.for_hand(hand)}
    if as_json:
        output.print_json(data)
        return
    print(spot)
    if number is not None:
        print(f"\nYour hand is in the class {spot.classes[number]!r}.")
        for move, chance in data["hand"]["strategy"].items():
            value = spot.value_of(hand, move)
            print(f"  {move:<24}{chance:>5.0%}" + (f"{value:>+12,.2f}" if math.isfinite(value) else ""))
