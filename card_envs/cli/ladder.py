"""`card-envs ladder`."""

from dataclasses import asdict
from typing import Annotated

import typer

from card_envs._util.defaults import DEFAULT_EPISODES
from card_envs.cli import common
from card_envs.cli.ray_option import RayAddress, notices_to_stderr


def ladder(
    game: common.GameName,
    agents: Annotated[
        list[str] | None, typer.Argument(metavar="[AGENT]...", help="By default, all that the game comes with.")
    ] = None,
    episodes: Annotated[int, typer.Option(help="For each pairing. Rounded up to whole deals.")] = DEFAULT_EPISODES,
    seed: common.Seed = None,
    ray: RayAddress = None,
    option: common.RuleOptions = None,
    as_json: common.AsJson = False,
) -> None:
    """Measure agents against each other, on the same deals."""
    from card_envs import evaluation

    options = common.parse_options(game, option)
    with notices_to_stderr(ray), common.progress_bar("Playing", 1) as progress:
        outcome = evaluation.ladder(
            game, agents or [], episodes=episodes, seed=seed, ray=ray, progress=progress, **options
        )
    if as_json:
        results = [pairing._asdict() | asdict(result) for pairing, result in outcome.results.items()]
        about = {"env_id": outcome.ruleset.env_id, "options": outcome.ruleset.options, "seed": outcome.seed}
        common.print_json(about | {"agents": outcome.agents, "results": results})
    else:
        print(outcome.text("+-" if common.plain_console().options.ascii_only else "±"))
