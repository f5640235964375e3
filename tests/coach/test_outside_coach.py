"""What outside games were given: a `Coach` of their own, and `Presentation.hint` with its `HintRequest`."""

import pytest
from rich.text import Text

import card_envs
from card_envs import games
from card_envs.engine import Coach, Presentation
from docs.examples.ten.ruleset import Ten
from tests.coach.shared import record, reviewed
from tests.commands import command


class TenCoach(Coach):
    reference, deals = "careful", 64

    def choices(self, game):
        return [[action] for action in game.legal_actions()]

    def situation(self, game):
        return "at ten"

    def least_mistake(self, game):
        return 1000


class Show(Presentation):
    coach = TenCoach

    def hint(self, game, request):
        return [Text(f"Try {request.baseline_move()} ({request.earlier_hints}, {type(request.trained()).__name__}).")]


@pytest.fixture(autouse=True)
def ten(forget_games, monkeypatch):
    card_envs.register("ten", "Outside/Ten-v0", Ten)
    monkeypatch.setattr(games.Entry, "part", lambda entry, name: Show if name == "Show" else None)


def test_its_own_hint_is_shown():
    words = command("play", "ten", "--seed", 1, typed=["h", "h"]).words
    assert "(0, BotAgent)." in words and "(1, BotAgent)." in words


def test_its_own_coach_is_heeded():
    for seed in range(3):
        record("ten", [], then="random", seed=seed)
    decisions = reviewed()["decisions"]
    assert {(each["situation"], each["reference"], each["mistake"]) for each in decisions} == {
        ("at ten", "careful", False)
    }
    assert max(len(each["options"]) for each in decisions) > 1
