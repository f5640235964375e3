"""What the console's tests share: a game's presentation, and reading what it prints and writes."""

import json
import re

from card_envs import _story as story
from card_envs._display.look import Look
from tests.commands import command
from tests.constants import FIXTURES


def show_of(game, names="ABCDEF", encoding="utf-8"):
    return story.presentation_of(game.env_id)(game.ruleset, names[: game.players], Look(encoding))


def recorded(name):
    return FIXTURES / f"record-1-{name}.jsonl"


def lines_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def cards_named(text):
    return set(re.findall(r"\b[2-9TJQKA][shdc]\b", text))


def replayed(path):
    return json.loads(command("replay", path, "--json").out)
