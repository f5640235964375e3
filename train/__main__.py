"""`python -m train`."""

from pathlib import Path
from typing import Annotated

import typer

from card_envs import games
from card_envs._util import extras
from card_envs.cli import common
from train import flags, settings

app = common.new_app()


@app.command()
def train(
    game: common.GameName,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The run's folder.  [default: runs/GAME]")] = None,
    steps: flags.Steps = None,
    opponents: Annotated[str | None, typer.Option(metavar="SPEC|self", help="Who sits in the other seats.")] = None,
    seed: common.Seed = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the run in the folder.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the run in the folder.")] = False,
    option: common.RuleOptions = None,
    overrides: flags.Overrides = None,
) -> None:
    """Train a policy with MaskablePPO, and write it to DIR/policy.safetensors."""
    if resume and overwrite:
        raise ValueError("choose one of --resume and --overwrite")
    name, options, specs = games.find(game).name, common.parse_options(game, option), common.parse_specs(opponents)
    asked = flags.asked_settings(overrides, game=name, options=options or None, opponents=specs, steps=steps, seed=seed)
    chosen = settings.for_game(name, options, specs, asked)
    folder = out or Path("runs") / name
    with extras.needs("train"):
        from train import run
    if resume:
        run.resume(folder, asked)
    else:
        run.start(folder, chosen, overwrite)
    print(f"The policy is in {folder / run.POLICY}, and its learning curve in {folder / run.CURVE}.")


if __name__ == "__main__":
    common.run(app, "python -m train")
