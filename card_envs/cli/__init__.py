"""The `card-envs` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

from card_envs.cli import running
from card_envs.cli.advise import advise
from card_envs.cli.drill import drill
from card_envs.cli.evaluate import evaluate
from card_envs.cli.exploitability import exploitability
from card_envs.cli.ladder import ladder
from card_envs.cli.play import play
from card_envs.cli.ray_option import RayCommand
from card_envs.cli.replay import replay
from card_envs.cli.review import review
from card_envs.cli.solve import solve
from card_envs.cli.web import web

__all__ = ["main"]


def main() -> None:
    app = running.new_app()
    app.info.help = "Five-card draw poker, SET and 27 points: play them, get advice, and measure agents."
    app.command()(play)
    app.command()(web)
    app.command()(replay)
    app.command()(review)
    app.command()(drill)
    app.command()(advise)
    app.command("eval", cls=RayCommand)(evaluate)
    app.command(cls=RayCommand)(ladder)
    app.command()(exploitability)
    app.command()(solve)
    running.run(app, "card-envs")
