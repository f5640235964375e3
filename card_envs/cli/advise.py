"""`card-envs advise`."""

from typing import Annotated

import typer
from rich import box
from rich.table import Table

from card_envs._util.console import plain_console
from card_envs.cli import arguments, output


def advise(
    hand: Annotated[list[str], typer.Argument(metavar="CARDS", help='Five cards, such as "Ah Qs Jd 7h 5c".')],
    simulations: Annotated[int | None, typer.Option(help="Random deals for each discard. Without it, exact.")] = None,
    dead: Annotated[str, typer.Option(metavar="CARDS", help="Cards known to be out of the deck.")] = "",
    value: Annotated[str | None, typer.Option(help="jacks-or-better, in place of the default scale.")] = None,
    top: Annotated[int, typer.Option(min=1, max=32, help="Rows of the table. JSON has all 32.")] = 8,
    seed: arguments.Seed = None,
    as_json: arguments.AsJson = False,
) -> None:
    """Show the best discards of a poker hand, and their chances."""
    from card_envs.games import poker
    from card_envs.games.poker.ranking.advice import method_of, percent
    from card_envs.games.poker.ranking.hands import SHORT_CATEGORIES

    choices = poker.advise(hand, simulations, dead, value, seed)
    if as_json:
        output.print_json([choice._asdict() for choice in choices])
        return
    table = Table("keep", box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    for heading in ("value", *SHORT_CATEGORIES):
        table.add_column(heading, justify="right", min_width=5)
    for place, choice in enumerate(choices[:top]):
        chances = [percent(chance) for chance in choice.chances.values()]
        table.add_row(
            " ".join(choice.keep) or "nothing", f"{choice.value:.3f}", *chances, style="" if place else "bold"
        )
    best = choices[0]
    method = method_of(simulations)
    if best.standard_error is not None:
        method += f"; the best value is +/- {best.standard_error:.3f}"
    console = plain_console()
    verdict = f"Discard {' '.join(best.discard)}" if best.discard else "Stand pat"
    console.print(f"You hold {poker.evaluate_hand(hand).title}. {verdict}.\n")
    console.print(table)
    console.print(f"\nChances in percent, {method}.")
