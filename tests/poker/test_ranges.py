"""The classes of hand."""

import pytest

from card_envs.games.poker.ranges import chances
from card_envs.games.poker.ranges.classes import MADE, NAMES


def test_the_classes_have_the_published_chances():
    dealt, first = chances.load()[0].dealt, NAMES.index
    assert dealt[first("threes up") : first("222")].sum() == pytest.approx(123_552 / 2_598_960)
    assert dealt[first("low flush") : first("twos full")].sum() == pytest.approx(5_108 / 2_598_960)
    improved = chances.load()[0].after_count[1, 3, first("99"), first("threes up") :].sum()
    assert improved == pytest.approx(4_656 / 16_215, abs=0.005)
    assert sorted(MADE.values()) == list(MADE.values()) and len(NAMES) == 64
