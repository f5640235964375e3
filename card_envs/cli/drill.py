"""`card-envs drill`."""

from pathlib import Path
from typing import Annotated

import typer

from card_envs import checks, games
from card_envs._util.limits import MAX_REVIEWED, MAX_SEATS
from card_envs.cli import arguments, output


def drill(
    game: arguments.GameName,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Start with your mistakes in these hands.")
    ] = None,
    count: Annotated[int, typer.Option(metavar="N", help="How many questions.")] = 10,
    seat: Annotated[int, typer.Option(metavar="N", help="With --from: whose mistakes.")] = 0,
    last: Annotated[int | None, typer.Option(metavar="N", help="With --from: only the last N hands.")] = None,
    seed: arguments.Seed = None,
    ascii_only: arguments.AsciiOnly = False,
    option: arguments.RuleOptions = None,
) -> None:
    """Practise decisions, with each answer graded at once."""
    from card_envs._console.drill import run
    from card_envs._console.terminal import Terminal
    from card_envs._play.drill import Drill, check_game_of
    from card_envs._play.review import load, review

    options, mistakes, screen = arguments.parse_options(game, option), None, Terminal(ascii_only)
    games.load(game, **options)  # before a review's wait
    checks.whole("--count", count, 1, MAX_REVIEWED)
    if source:
        hands = load(source, checks.whole("--seat", seat, 0, MAX_SEATS - 1), last)
        check_game_of(hands.deals, game)
        with output.progress_bar("Finding your mistakes", len(hands.deals)) as progress:
            mistakes = review(hands.deals, hands.seat, progress=progress)
        if hands.skipped:
            screen.say(f"{len(hands.skipped):,} of the file's deals are left out; a review of it says why.")
        if not mistakes.mistakes:
            screen.say(f"There is no mistake in {screen.look.safe(str(source))}, so all the questions are new.")
    run(Drill(game, options, count, seed, mistakes), screen)
