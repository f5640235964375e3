"""`card-envs ladder`."""

from dataclasses import asdict
from typing import Annotated

import typer

from card_envs._util.console import plain_console
from card_envs._util.defaults import DEFAULT_EPISODES
from card_envs.cli import arguments, output
from card_envs.cli.ray_option import RayAddress, notices_to_stderr


def ladder(
    game: arguments.GameName,
    agents: Annotated[
        list[str] | None, typer.Argument(metavar="[AGENT]...", help="By default random, the bots and trained.")
    ] = None,
    episodes: Annotated[int, typer.Option(help="For each pairing. Rounded up to whole deals.")] = DEFAULT_EPISODES,
    seed: arguments.Seed = None,
    ray: RayAddress = None,
    option: arguments.RuleOptions = None,
    as_json: arguments.AsJson = False,
) -> None:
    """Measure agents against each other, on the same deals."""
    from card_envs import evaluation

    options = arguments.parse_options(game, option)
    with notices_to_stderr(ray), output.progress_bar("Playing", 1) as progress:
        outcome = evaluation.ladder(
            game, agents or [], episodes=episodes, seed=seed, ray=ray, progress=progress, **options
        )
    if as_json:
        results = [pairing._asdict() | asdict(result) for pairing, result in outcome.results.items()]
        about = {"env_id": outcome.ruleset.env_id, "options": outcome.ruleset.options, "seed": outcome.seed}
        output.print_json(about | {"agents": outcome.agents, "results": results})
    else:
        print(outcome.text("+-" if plain_console().options.ascii_only else "±"))
