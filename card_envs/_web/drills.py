"""Drills for the page."""

from typing import Any

from starlette.exceptions import HTTPException

from card_envs import checks
from card_envs._display.look import Look
from card_envs._play.drill import USUAL_COUNT, Drill
from card_envs._play.views import frames
from card_envs._story import presentation_of
from card_envs._web.lobby import checked_options
from card_envs._web.reviews import COACH, Reviews, find, keep


class Drills:
    def __init__(self, reviews: Reviews) -> None:
        self.reviews, self.drills = reviews, dict[str, Drill]()

    def new(
        self, game: Any, options: Any = None, count: Any = USUAL_COUNT, seed: Any = None, review: Any = None
    ) -> dict[str, str]:
        """With the key of a `review`, its mistakes come first."""
        mistakes_of = None if review is None else self.reviews.result(review)
        return keep(self.drills, Drill(game, checked_options(game, options), count, seed, mistakes_of))

    def show(self, key: Any) -> dict[str, Any]:
        drill = find(self.drills, key, "drill")
        with COACH:
            question, progress = drill.question(), _progress(drill)
        if question is None:
            return progress
        game = question.game
        show = presentation_of(game.env_id)(game.ruleset, question.names, Look())
        shown = frames(show, question.start, question.steps, [game.seat])[-1]
        asked = {"number": question.number, "is_own": question.is_own, "controls": show.controls(game)}
        return progress | {"question": shown | asked}

    def answer(self, key: Any, number: Any, move: Any) -> dict[str, Any]:
        drill = find(self.drills, key, "drill")
        with COACH:
            if number != len(drill.verdicts) + 1:
                raise HTTPException(409, "that question has been answered")
            return {"verdict": drill.answer(checks.text("a move", move)), **_progress(drill)}


def _progress(drill: Drill) -> dict[str, Any]:
    return {"score": drill.score, "answers": drill.verdicts}
