"""`python -m train`."""

from card_envs._util import extras
from card_envs.cli import arguments, running
from train import flags
from train.folder import CURVE, POLICY, check_free

app = running.new_app()


@app.command()
def train(
    game: arguments.GameName,
    out: flags.Out = None,
    steps: flags.Steps = None,
    opponents: flags.Opponents = None,
    seed: arguments.Seed = None,
    resume: flags.Resume = False,
    overwrite: flags.Overwrite = False,
    option: arguments.RuleOptions = None,
    overrides: flags.Overrides = None,
    device: flags.Device = "cpu",
) -> None:
    """Train a policy with PPO, and write it to DIR/policy.safetensors."""
    asked, chosen = flags.training_settings(game, option, opponents, overrides, steps=steps, seed=seed)
    folder = out or flags.RUNS / chosen.game
    check_free(folder, resume, overwrite)
    with extras.needs("train"):
        from train import run
    if resume:
        run.resume(folder, asked, device)
    else:
        run.start(folder, chosen, overwrite, device)
    print(f"The policy is in {folder / POLICY}, and its learning curve in {folder / CURVE}.")


if __name__ == "__main__":
    running.run(app, "python -m train")
