"""`card-envs eval`."""

from dataclasses import asdict
from typing import Annotated

import typer

from card_envs import games
from card_envs.cli import common
from card_envs.cli.ray_option import RayAddress, notices_to_stderr


def evaluate(
    game: common.GameName,
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="A name, a policy file or module:name.")],
    opponents: Annotated[
        str | None, typer.Option(metavar="SPEC[,SPEC...]", help="For all other seats, or each.")
    ] = None,
    episodes: Annotated[int, typer.Option(help="Rounded up to whole deals.")] = 10_000,
    seed: common.Seed = None,
    threads: Annotated[int, typer.Option(help="Share the compiled work. The result stays the same.")] = 1,
    ray: RayAddress = None,
    option: common.RuleOptions = None,
    as_json: common.AsJson = False,
) -> None:
    """Measure an agent's mean reward, with a 95% interval."""
    from card_envs import evaluation

    options = common.parse_options(game, option)
    specs = common.parse_specs(opponents)
    with notices_to_stderr(ray), common.progress_bar("Evaluating", episodes) as progress:
        result = evaluation.evaluate(
            game,
            agent,
            opponents=specs,
            episodes=episodes,
            seed=seed,
            threads=threads,
            ray=ray,
            progress=progress,
            **options,
        )
    if as_json:
        common.print_json(asdict(result))
        return
    ruleset = games.load(game, **options)
    against = f" against {opponents or ruleset.baseline}" if ruleset.players > 1 else ""
    print(f"{agent}{against} in {ruleset.env_id}")
    print(f"{ruleset.reward_unit} an episode: {result}")
    if ruleset.players > 1:
        print(f"episodes won: {result.win_rate:.1%}")
    if result.truncated:
        print(f"cut short by a limit: {result.truncated:,}")
