"""`card-envs eval`."""

from dataclasses import asdict
from typing import Annotated, Any

import typer
from rich.table import Column, Table

from card_envs import games
from card_envs._util.console import plain_console
from card_envs._util.defaults import DEFAULT_EPISODES
from card_envs.cli import arguments, output
from card_envs.cli.ray_option import RayAddress, notices_to_stderr

MOST_LISTED = 7  # of a list of figures; JSON has them all


def evaluate(
    game: arguments.GameName,
    agent: arguments.AgentSpec,
    opponents: Annotated[
        str | None, typer.Option(metavar="SPEC[,SPEC...]", help="For all other seats, or each.")
    ] = None,
    episodes: Annotated[int, typer.Option(help="Rounded up to whole deals.")] = DEFAULT_EPISODES,
    seed: arguments.Seed = None,
    threads: Annotated[int, typer.Option(help="Share the compiled work. The result stays the same.")] = 1,
    details: Annotated[bool, typer.Option("--details", help="Add statistics, and to JSON every return.")] = False,
    ray: RayAddress = None,
    option: arguments.RuleOptions = None,
    as_json: arguments.AsJson = False,
) -> None:
    """Measure an agent's mean reward, with a 95% interval."""
    from card_envs import evaluation

    options = arguments.parse_options(game, option)
    specs = arguments.parse_specs(opponents)
    with notices_to_stderr(ray), output.progress_bar("Evaluating", episodes) as progress:
        result = evaluation.evaluate(
            game,
            agent,
            opponents=specs,
            episodes=episodes,
            seed=seed,
            threads=threads,
            ray=ray,
            progress=progress,
            details=details,
            **options,
        )
    if as_json:
        output.print_json(asdict(result))
        return
    ruleset = games.load(game, **options)
    against = f" against {opponents or ruleset.baseline}" if ruleset.players > 1 else ""
    print(f"{agent}{against} in {ruleset.env_id}")
    print(f"{ruleset.reward_unit} an episode: {result}")
    if ruleset.players > 1:
        print(f"episodes won: {result.win_rate:.1%}")
    if result.truncated:
        print(f"cut short by a limit: {result.truncated:,}")
    if result.illegal:
        print(f"illegal moves that were replaced: {result.illegal:,}")
    if result.statistics:
        _print_statistics(result.statistics)


def _print_statistics(statistics: dict[str, Any]) -> None:
    """A dict among them, such as `by_position`, is a table with a column for each key."""
    print()
    for name, value in statistics.items():
        if isinstance(value, dict):
            table = Table(
                name.replace("_", " "), *(Column(key, justify="right") for key in value), box=None, pad_edge=False
            )
            for row in next(iter(value.values()), ()):
                table.add_row(row.replace("_", " "), *(_figure(column[row]) for column in value.values()))
            plain_console().print("", table)
        else:
            print(f"{name.replace('_', ' ')}: {_figure(value)}")


def _figure(value: Any) -> str:
    if isinstance(value, list):
        return "  ".join([*map(_figure, value[:MOST_LISTED]), *["..."] * (len(value) > MOST_LISTED)])
    return "-" if value is None else f"{value:,.3f}" if isinstance(value, float) else f"{value:,}"
