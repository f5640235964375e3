"""What holds of every game, under any options and any legal moves."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import card_envs
from tests import invariants
from tests.constants import IDS


@pytest.mark.parametrize("env_id", IDS)
@settings(max_examples=25)
@given(chooser=st.randoms(use_true_random=True))
def test_a_random_game(env_id, chooser):
    rules = invariants.of(env_id)
    game = card_envs.new_game(env_id, chooser.getrandbits(64), **rules.options(chooser))
    options = game.ruleset.options
    for _ in range(rules.longest(options)):
        if chooser.random() < 0.15:
            invariants.check_every_action(game)
            check_nothing_hidden_shows(game, chooser.randrange(game.players), rules)
        game.play(chooser.choice(game.legal_actions()))
        rules.conserved(np.array([game.state]), options)
        if game.done:
            break
    assert game.done and not game.action_mask().any()
    check_nothing_hidden_shows(game, 0, rules)


@pytest.mark.parametrize("env_id", IDS)
@settings(max_examples=15)
@given(chooser=st.randoms(use_true_random=True))
def test_nothing_of_an_earlier_episode_outlasts_a_reset(env_id, chooser):
    def history(batch, seed, steps):
        agent, turns = card_envs.make_agent("random", batch, seed), [batch.reset(seed)]
        for _ in range(steps):
            turns.append(batch.step(agent(turns[-1].observations, turns[-1].masks)))
        return [np.column_stack(turn) for turn in turns], [batch.table.game(row).text(0) for row in range(16)]

    options = invariants.of(env_id).options(chooser)
    new, used = (card_envs.AllSeats(env_id, 16, **options) for _ in range(2))
    history(used, 1, chooser.randrange(40))
    for steps in (0, 25):
        np.testing.assert_equal(history(used, 0, steps), history(new, 0, steps))


def check_nothing_hidden_shows(game, seat, rules):
    rules.conserved(np.array([invariants.checked_resample(game, seat, 1).state]), game.ruleset.options)
