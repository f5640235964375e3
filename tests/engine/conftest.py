import pytest

from card_envs import games
from tests.constants import POKER
from tests.policies import SUMS


@pytest.fixture
def with_encoder(monkeypatch):
    ruleset = type(games.load(POKER))
    monkeypatch.setattr(ruleset, "encoders", {"sums": SUMS})
