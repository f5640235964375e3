"""One turn of a person or an agent."""

import itertools
from collections.abc import Callable

from rich.text import Text

from card_envs._ui.console.dialog import Dialog
from card_envs._ui.display.drawing import Block
from card_envs._ui.display.presentation import HintRequest
from card_envs._ui.display.screen import Scene
from card_envs.agents import make_agent
from card_envs.game import Game


def ask_person(
    dialog: Dialog,
    scene: Scene,
    game: Game,
    seed: int,
    simulations: int | None = None,
    check: Callable[[str], object] | None = None,
) -> str:
    """A legal move as text. `check` may refuse more than the rules do."""
    show, hints = dialog.show, itertools.count()

    def baseline_move() -> str:
        spec = game.ruleset.baseline if simulations is None else f"{game.ruleset.baseline}:{simulations}"
        return game.move_text(make_agent(spec, game, seed)(game.observation(), game.action_mask()))

    def hint() -> Block:
        return show.hint(game, HintRequest(baseline_move, next(hints), simulations, seed))

    def understand(typed: str) -> str:
        if not typed:
            raise ValueError("type a move, or help")
        move = show.translate(game, typed)
        (check or game.read)(move)
        return move

    scene.keys = dialog.keys(show.keys(game))
    question = show.question(game)
    prompt = Text(question, "bold") if question else show.name(game.seat)
    return dialog.ask(scene, prompt, understand, hint)
