"""The best response finds what was planted for it, says when it can't, and keeps its mean under the control variate."""

import numpy as np
import pytest

import card_envs
from card_envs.engine import rng
from card_envs.evaluation._real_deals import against_agent
from card_envs.games.poker.state import to_call
from tests.constants import CALL, DRAW, FOLD, STAND
from tests.playing import passive

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:the smallest bet")]

FIELDS = card_envs.games.load(DRAW).layout.fields


class Caller:
    """Stands and calls, but folds to a bet wherever `weak` says so of the observations' fields."""

    def __init__(self, weak):
        self.weak = weak

    def probabilities(self, observations, masks):
        fields = {
            name: observations[:, place if place.stop - place.start > 1 else place.start]
            for name, place in FIELDS.items()
        }
        folds = self.weak(fields) & (fields["to_call"] > 0) & (masks[:, CALL] == 1)
        return np.eye(39)[np.where(folds, FOLD, passive(observations, masks))]

    def __call__(self, observations, masks):
        return self.probabilities(observations, masks).argmax(axis=1)


class Scripted:
    def __init__(self, answer):
        self.answer = answer

    def strategy(self, game):
        return self.answer(game) or {int(passive(None, game.action_mask())): 1}


def gain(weak, sound=passive, *, nodes=20_000, episodes=8000, **options):
    """What the weakness adds to the figure at the least, and the result with it."""
    first, second = (
        card_envs.exploitability(DRAW, each, nodes=nodes, episodes=episodes, seed=0, **options)
        for each in (weak, sound)
    )
    return first.ci95[0] - second.ci95[1], first


def with_nothing(response, move_of_agent, table):
    """The moves of a hand in which the response speaks first, with the worst cards."""
    game = card_envs.new_game(DRAW, 0, players=2, setup={"button": 1, "deck": "8s 5d 4h 3c 2s"}, **table)
    while not game.done:
        game.play(response.choose(game) if game.seat == 0 else move_of_agent(game))
    return [move for _, move in game.history()]


def test_a_weakness_at_a_size_outside_the_action_space():
    def three_quarters_of_the_pot(fields):
        return np.isclose(fields["pot_odds"], 0.3, atol=0.005)

    agent, table = Caller(three_quarters_of_the_pot), {"ante": 10, "blinds": None, "min_bet": 2, "stacks": 27}
    more, result = gain(agent, nodes=4000, **table)
    history = with_nothing(
        result.agent, lambda game: agent(game.observation()[None], game.action_mask()[None])[0], table
    )
    assert more > 2 and history[-2:] == ["bet 15", "fold"]


def test_a_weakness_inside_one_of_the_64_classes():
    """It folds a pair with four to a flush, and calls with the same pair alone."""

    def has_two_futures(fields):
        return (fields["suits"].reshape(-1, 5, 4).sum(axis=1).max(axis=1) == 4) & (fields["category"][:, 1] == 1)

    table = {"ante": 100, "blinds": None, "stacks": 101, "min_bet": 1, "nodes": 2000, "episodes": 8000, "seed": 0}
    weak, sound = (card_envs.exploitability(DRAW, each, **table) for each in (Caller(has_two_futures), passive))
    assert weak.ci95[0] > sound.ci95[0] and weak.model - sound.model > 0.5


def test_a_weakness_in_a_single_seat_of_six():
    def in_the_big_blind(fields):
        return fields["button"][:, 4] == 1

    more, _ = gain(Caller(in_the_big_blind), players=6, stacks=3, nodes=9000, episodes=18_000)
    assert more > 0.01


def test_a_weakness_in_the_history():
    """The observation counts each player's raises, and doesn't tell in which order they came."""

    def bets_but_folds_to_a_check_raise(game):
        moves = [move for _, move in game.history()]
        return {"bet 2": 1} if moves == ["check"] else {"fold": 1} if moves == ["check", "bet 2", "all-in"] else None

    agent = Scripted(bets_but_folds_to_a_check_raise)
    table = {"ante": 4, "blinds": None, "min_bet": 2, "stacks": 8, "limit": "fixed"}
    result = card_envs.exploitability(DRAW, agent, nodes=160, episodes=200, seed=0, **table)
    assert with_nothing(result.agent, lambda game: next(iter(agent.strategy(game))), table) == [
        "check",
        "bet 2",
        "all-in",
        "fold",
    ]
    assert result.ci95[0] > 0


def test_it_follows_an_agent_that_bets_sizes_of_its_own():
    def tells_its_hand_by_its_size(game):
        if not game.history():
            return {"raise 5" if game.observation()[FIELDS["category"]][0] else "raise 7": 1}
        return {"fold": 1} if to_call(game.state) and game.history()[0] == (game.seat, "raise 5") else None

    response = card_envs.exploitability(
        DRAW, Scripted(tells_its_hand_by_its_size), stacks=9, nodes=100, episodes=2
    ).agent
    for size, gives_up in {5: False, 7: True}.items():
        game = card_envs.new_game(DRAW, 0, players=2, stacks=9, setup={"button": 1, "deck": "8s 5d 4h Jc 2s"})
        game.play(f"raise {size}")
        assert (response.choose(game) == FOLD) == gives_up


@pytest.mark.parametrize(("agent", "options"), [("random", {}), ("trained:2", {"players": 3, "stacks": [6, 12, 20]})])
def test_the_control_variate_cuts_the_noise_and_leaves_the_mean(agent, options):
    """The first copy throws other cards than the agent, and the second sits in a small tree, with side pots."""
    result = card_envs.exploitability(DRAW, agent, nodes=4000, episodes=7200, seed=0, **{"stacks": 12} | options)
    responses = result.agent.responses
    seeds = rng.spread(1, 72_000 // len(responses))
    plain = np.mean([against_agent(result.agent, response, seeds).nets for response in responses], axis=0)
    error, margin = 1.96 * plain.std() / len(plain) ** 0.5, (result.ci95[1] - result.ci95[0]) / 2
    assert abs(result.mean - plain.mean()) < 1.5 * np.hypot(error, margin)
    assert agent == "random" or margin < 0.8 * error * 10**0.5


def test_a_search_that_is_too_small_says_so():
    small = card_envs.exploitability(DRAW, "trained", nodes=1000, episodes=2000, seed=0)
    assert "too small" in small.warning and small.warning in str(small)
    whole = card_envs.exploitability(DRAW, "trained", limit="fixed", nodes=40_000, episodes=2000, seed=0)
    assert whole.warning is None and whole.mbb == pytest.approx(500 * whole.mean) and not whole.exact


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"call": float("inf")}, "not finite"),
        ({"call": 0.5, "fold": 0.2}, "sum to 0.7"),
        ({"call": 1.5, "fold": -0.5}, "negative"),
        ({"call": 0.5, "check": 0.5}, "illegal move 'check'"),
    ],
)
def test_a_wrong_strategy_is_refused_with_its_line(wrong, cause):
    agent = Scripted(lambda game: wrong if [move for _, move in game.history()] == ["raise 4"] else None)
    with pytest.raises(ValueError, match=f"{cause}.*after 'raise 4'"):
        card_envs.exploitability(DRAW, agent, limit="fixed", nodes=200, episodes=2)


def test_probabilities_of_an_illegal_action_are_refused_with_their_line():
    class StandsAgainstARaise(Caller):
        def probabilities(self, observations, masks):
            raised = observations[:, FIELDS["raises"]].any(axis=1)
            return np.eye(39)[np.where(raised, STAND, passive(observations, masks))]

    with pytest.raises(ValueError, match="illegal action 0, after 'raise 4'"):
        card_envs.exploitability(DRAW, StandsAgainstARaise(None), limit="fixed", nodes=200, episodes=2)


@pytest.mark.parametrize("option", [{"episode": "match"}, {"episode": "tournament"}, {"stacks": 30}, {"limit": "pot"}])
def test_at_another_table_the_response_plays_legally_and_names_the_option(option):
    agent = card_envs.exploitability(DRAW, "advisor", stacks=12, nodes=2000, episodes=2).agent
    with pytest.warns(UserWarning, match=f"found for .*{next(iter(option))}="):
        table = {"players": 2, "stacks": 12, "on_illegal": "raise", "max_hands": 12} | option
        assert card_envs.evaluate(DRAW, agent, episodes=8, seed=0, **table).episodes == 8
