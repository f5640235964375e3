"""`card-envs review`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from card_envs import checks
from card_envs._util.limits import MAX_SEATS
from card_envs.cli import arguments, output

MORE_KEYS = ("chance", "reference", "kind", "fault", "why")


def review(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A record, or PokerStars hand histories.")],
    seat: Annotated[int, typer.Option(metavar="N", help="Whose decisions. The first seat is 0.")] = 0,
    last: Annotated[int | None, typer.Option(metavar="N", help="Only the last N hands or games.")] = None,
    seed: Annotated[int, typer.Option(help="For the deals on which the choices are played out.")] = 0,
    ascii_only: arguments.AsciiOnly = False,
    as_json: arguments.AsJson = False,
    against: Annotated[
        str, typer.Option(metavar="reference|seated", help="Judge by sound play, or by the opponents' habits.")
    ] = "reference",
) -> None:
    """Find a player's costliest mistakes, main leak and trend."""
    from card_envs._console.review import Page
    from card_envs._console.terminal import Terminal
    from card_envs._play import review as reviews
    from card_envs.engine.rng import checked_seed
    from card_envs.records.reading import raise_first_fault

    seat, seed = checks.whole("--seat", seat, 0, MAX_SEATS - 1), checked_seed(seed)
    against = checks.one_of("--against", against.lower(), reviews.AGAINST)
    deals, seat, skipped, notes, faults = reviews.load(file, seat, last)
    with output.progress_bar("Reviewing", len(deals)) as progress:
        result = reviews.review(deals, seat, seed, progress, against=against, skipped=skipped, notes=notes)
    if as_json:
        decisions = [_brief(verdict, reviews.Decision._fields) for verdict in result.verdicts]
        output.print_json({"decisions": decisions, "statistics": result.statistics, "notes": result.notes})
    else:
        screen = Terminal(ascii_only)
        page = Page(result, screen)
        if screen.is_interactive:
            with screen.taken_over():
                page.browse()
        page.print()
    raise_first_fault(file, faults)


def _brief(verdict: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    options = [{key: option[key] for key in ("move", "chance", "value")} for option in verdict["options"]]
    return {key: verdict[key] for key in (*keys, *MORE_KEYS)} | {"options": options}
