"""Each game's page in docs/ says what the code does."""

import re

import pytest

from card_envs import games
from tests.constants import ROOT

DOCS = ROOT / "docs"

every_game = pytest.mark.parametrize("entry", games.GAMES, ids=lambda entry: entry.name)


def section(entry, title):
    """Where two games share a page, a section may have a part for each."""
    folder = entry.package.rpartition(".")[2]
    page = next(path for path in DOCS.glob("*.md") if folder in path.stem.split("-")).read_text(encoding="utf-8")
    whole = next(part for part in page.split("\n## ") if part.startswith(title))
    return next((part for part in whole.split("\n### ") if part.lower().startswith(folder)), whole)


@every_game
def test_the_table_of_the_observation_has_every_field_with_its_size_in_order(entry):
    rows = re.findall(r"(?m)^\| `(\w+)` \| (\d+) \|", section(entry, "Observation"))
    fields = games.load(entry.env_id).layout.fields
    assert rows == [(name, str(field.stop - field.start)) for name, field in fields.items()]


@every_game
def test_the_table_of_the_arguments_has_every_option(entry):
    listed = re.findall(r"(?m)^\| `(\w+)` \|", section(entry, "Arguments"))
    assert set(games.load(entry.env_id).defaults) <= set(listed)
