"""`card-envs play`."""

from pathlib import Path
from typing import Annotated

import typer

from card_envs import checks
from card_envs._util.limits import MAX_SEATS
from card_envs.cli import arguments

SLOWEST_PACE = 60


def play(
    game: arguments.GameName,
    opponents: Annotated[
        str | None, typer.Option(metavar="SPEC[,SPEC...]", help="For all other seats, or each. Default: trained.")
    ] = None,
    players: Annotated[int | None, typer.Option(metavar="N", help="Seats at the table, people included.")] = None,
    names: Annotated[str | None, typer.Option(metavar="A,B", help="The people who play.")] = None,
    level: Annotated[
        str | None,
        typer.Option(metavar="easy|normal|hard|expert", help="From opponents with bad habits to our best."),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Seat agents only.")] = False,
    simulations: Annotated[
        int | None, typer.Option(metavar="N", help="Deals for each discard, for hints and advisors. Seats advisors.")
    ] = None,
    seed: arguments.Seed = None,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="Append each finished hand or game.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the record's unfinished match.")] = False,
    results: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where a game that keeps its winners appends them.")
    ] = None,
    rules: Annotated[bool, typer.Option(help="Explain the rules first.")] = True,
    pace: Annotated[
        float, typer.Option(metavar="SECONDS", help="For each move of an agent, on a terminal. 0 turns it off.")
    ] = 0.5,
    ascii_only: arguments.AsciiOnly = False,
    option: arguments.RuleOptions = None,
) -> None:
    """Play at the console, against agents or other people."""
    from card_envs._console import session
    from card_envs._play.levels import LEVELS
    from card_envs._play.plan import Settings
    from card_envs._play.resume import last_match
    from card_envs._play.seating import Lineup

    options = arguments.parse_options(game, option)
    if "players" in options:
        as_option = checks.whole("players", options.pop("players"), 1, MAX_SEATS)
        if players not in (None, as_option):
            raise ValueError(f"--players {players} contradicts -o players={as_option}")
        players = as_option
    people = [] if names is None else names.split(",")
    level = None if level is None else checks.one_of("level", level.lower(), LEVELS)
    pace = checks.number("pace", pace, 0, SLOWEST_PACE)
    lineup = Lineup(people, arguments.parse_specs(opponents), players, simulations, level, watch)
    settings = Settings(game, lineup, options, seed, record, last_match(record, game) if resume else None)
    session.play(settings, session.Manner(results, rules, ascii_only, pace))
