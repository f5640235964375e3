"""People's turns: their moves, hints, and a confirmation where a slip would be costly."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from rich.text import Text

from card_envs._console.dialog import YES_OR_NO, Dialog
from card_envs._display.advice import Verdict, graded
from card_envs._display.drawing import Block
from card_envs._display.look import NOTICE
from card_envs._display.presentation import Caution, HintRequest, Presentation
from card_envs._display.screen import Scene
from card_envs._play import coach
from card_envs.agents import baseline_spec, best_spec, make_agent
from card_envs.game import Game


class NewRules(Exception):
    """Someone took up the offer of a game with other options."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options


class People:
    """Those at the keyboard, with what each typed last and has been told."""

    def __init__(self, simulations: int | None = None) -> None:
        self.simulations = simulations
        self.last_typed: dict[int, str] = {}
        self.told: set[tuple[int, str]] = set()

    def automatic_move(self, show: Presentation, game: Game) -> str:
        return show.automatic_move(game, self.last_typed.get(game.seat, ""))

    def ask(
        self,
        dialog: Dialog,
        scene: Scene,
        game: Game,
        seed: int,
        check: Callable[[str], object] | None = None,
        specs: Sequence[str] = (),
    ) -> str:
        """A legal move as text. `check` refuses moves outside the action space."""
        show = dialog.show

        def understand(typed: str) -> str:
            if not typed:
                raise ValueError("type a move, or help")
            move = show.translate(game, typed)
            (check or game.read)(move)
            self.last_typed[game.seat] = typed
            return move

        question, keys = show.question(game), show.action_keys(game) if check else show.keys(game)
        prompt = Text(question, "bold") if question else show.name(game.seat)
        hint = hints(show, game, seed, self.simulations, specs)
        while True:
            move = dialog.ask(replace(scene, keys=dialog.keys(keys)), prompt, understand, hint)
            scene = replace(scene, told=len(scene.story))
            if all(self._insists(dialog, scene, game.seat, caution) for caution in show.cautions(game, move)):
                return move

    def _insists(self, dialog: Dialog, scene: Scene, seat: int, caution: Caution) -> bool:
        """A script that pipes its moves in is never asked."""
        warning = [Text(caution.warning, NOTICE)]
        if not caution.better_rules:
            return not dialog.screen.redraws or dialog.confirm(replace(scene, verdict=warning), caution.question, "no")
        if (seat, caution.warning) in self.told:
            return True
        self.told.add((seat, caution.warning))
        if not dialog.screen.redraws:
            dialog.screen.say(*warning)
            return True
        keys = [("y", "yes"), ("n", "no"), ("s", "start a new game under that rule")]
        scene = replace(scene, verdict=warning, keys=keys)
        if (answer := dialog.choose(scene, caution.question, YES_OR_NO | {"start": None}, "no")) is None:
            raise NewRules(caution.better_rules)
        return answer


def hints(
    show: Presentation, game: Game, seed: int, simulations: int | None = None, specs: Sequence[str] = ()
) -> Callable[[], Block]:
    """Each call of the result gives this turn's next hint, from a copy of the game that holds no secrets."""
    ruleset, asked = game.ruleset, itertools.count()
    advice = functools.cache(lambda: coach.hint(game, specs))

    def baseline_move() -> str:
        baseline = make_agent(baseline_spec(ruleset, simulations), game, seed)
        return game.move_text(baseline(game.observation(), game.action_mask()))

    def trained() -> Any:
        return make_agent(best_spec(ruleset), game, seed)

    def hint() -> Block:
        request = HintRequest(baseline_move, next(asked), simulations, seed, trained, advice)
        return show.hint(game.resample(game.seat, seed), request)

    return hint


def verdict_block(show: Presentation, game: Game, verdict: Verdict) -> Block:
    return [graded(verdict), *show.options_table(game, verdict, HintRequest(str))]
