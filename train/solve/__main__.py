"""`python -m train.solve`."""

from typing import Annotated

import typer

from card_envs import games
from card_envs._util import extras
from card_envs.cli import arguments, running
from train import flags
from train.folder import CURVE, POLICY, claimed
from train.solve.settings import for_game

app = running.new_app()


@app.command()
def solve(
    game: arguments.GameName,
    out: flags.Out = None,
    minutes: Annotated[float | None, typer.Option(help="Solve for this long, in all.")] = None,
    iterations: Annotated[int | None, typer.Option(help="Or for this many, which makes the run repeatable.")] = None,
    seed: arguments.Seed = None,
    resume: flags.Resume = False,
    overwrite: flags.Overwrite = False,
    option: arguments.RuleOptions = None,
    overrides: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Override one of train/solve/settings.py.")
    ] = None,
) -> None:
    """Approach an equilibrium of poker, and write it to DIR/policy.safetensors."""
    name, options = games.find(game).name, arguments.parse_options(game, option) or None
    asked = flags.asked_settings(
        overrides, game=name, options=options, minutes=minutes, iterations=iterations, seed=seed
    )
    if asked.get("minutes") is not None and "iterations" in asked:
        raise ValueError("choose one of --minutes and --iterations")
    if asked.get("start") is not None and "hidden" in asked:
        raise ValueError("a start has its own hidden layers: give only one of start and hidden")
    settings = for_game(name, options or {}).changed(asked)
    folder = out or flags.RUNS / f"{name}-solved"
    with extras.needs("train"):
        from train import loop
        from train.solve.run import Run
    new = None if resume else Run.started(folder, settings)  # first, so that a bad start costs no earlier run
    with claimed(folder, resume, overwrite):
        loop.finish(new or Run.resumed(folder, asked))
    print(f"The policy is in {folder / POLICY}, and its exploitability against time in {folder / CURVE}.")


if __name__ == "__main__":
    running.run(app, "python -m train.solve")
