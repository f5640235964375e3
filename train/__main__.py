"""`python -m train`."""

from pathlib import Path

from card_envs import games
from card_envs._util import extras
from card_envs.cli import common
from train import flags, settings
from train.folder import CURVE, POLICY, check_free

app = common.new_app()


@app.command()
def train(
    game: common.GameName,
    out: flags.Out = None,
    steps: flags.Steps = None,
    opponents: flags.Opponents = None,
    seed: common.Seed = None,
    resume: flags.Resume = False,
    overwrite: flags.Overwrite = False,
    option: common.RuleOptions = None,
    overrides: flags.Overrides = None,
    device: flags.Device = "cpu",
) -> None:
    """Train a policy with PPO, and write it to DIR/policy.safetensors."""
    name, options, specs = games.find(game).name, common.parse_options(game, option), common.parse_specs(opponents)
    asked = flags.asked_settings(overrides, game=name, options=options or None, opponents=specs, steps=steps, seed=seed)
    chosen = settings.for_game(name, options, specs, asked)
    folder = out or Path("runs") / name
    check_free(folder, resume, overwrite)
    with extras.needs("train"):
        from train import run
    if resume:
        run.resume(folder, asked, device)
    else:
        run.start(folder, chosen, overwrite, device)
    print(f"The policy is in {folder / POLICY}, and its learning curve in {folder / CURVE}.")


if __name__ == "__main__":
    common.run(app, "python -m train")
