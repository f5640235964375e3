"""Beyond a limit the refusal names it, and just below it nothing overflows."""

import gymnasium as gym
import pytest

import card_envs
from card_envs._util import limits
from card_envs.games.poker import advise, evaluate_hand
from tests.constants import DRAW, POKER, SMALLEST_RAISE, TWICE_POT
from tests.playing import play
from tests.poker.spots import ACES, ROYAL, deal

BEYOND = {
    "stacks": (limits.MAX_CHIPS, lambda n: gym.make(POKER, stacks=n)),
    "one stack": (limits.MAX_CHIPS, lambda n: gym.make(POKER, stacks=[1, 1, 1, n])),
    "ante": (limits.MAX_CHIPS, lambda n: gym.make(POKER, ante=n)),
    "blinds": (limits.MAX_CHIPS, lambda n: gym.make(DRAW, blinds=[1, n])),
    "min_bet": (limits.MAX_CHIPS, lambda n: gym.make(POKER, min_bet=n)),
    "players": (limits.MAX_SEATS, lambda n: gym.make(POKER, players=n)),
    "hands": (limits.MAX_COUNT, lambda n: gym.make(POKER, max_hands=n)),
    "games": (limits.MAX_COUNT, lambda n: card_envs.new_game("27", max_games=n)),
    "steps": (limits.MAX_COUNT, lambda n: card_envs.new_game("set", max_steps=n)),
    "time limit": (limits.MAX_COUNT, lambda n: gym.make_vec(POKER, 2, max_episode_steps=n)),
    "batch": (limits.MAX_BATCH, lambda n: gym.make_vec(POKER, n)),
    "all seats": (limits.MAX_BATCH, lambda n: card_envs.AllSeats(POKER, n)),
    "threads": (limits.MAX_THREADS, lambda n: card_envs.evaluate(POKER, "random", threads=n)),
    "episodes": (limits.MAX_EPISODES, lambda n: card_envs.evaluate(POKER, "random", episodes=n)),
    "simulations": (limits.MAX_SIMULATIONS, lambda n: advise(ACES, n)),
    "a bot's simulations": (limits.MAX_SIMULATIONS, lambda n: card_envs.make_agent(f"advisor:{n}", POKER)),
    "seed": (2**64 - 1, lambda n: gym.make(POKER).reset(seed=n)),
}


@pytest.mark.parametrize(("limit", "attempt"), BEYOND.values(), ids=BEYOND)
def test_a_number_beyond_its_limit_is_refused(limit, attempt):
    for number in (limit + 1, 10**40):
        with pytest.raises(ValueError, match=f"to {limit:,}, not "):
            attempt(number)


@pytest.mark.parametrize(
    "read", [evaluate_hand, lambda text: deal(POKER).play(text), lambda text: card_envs.make_agent(text, POKER)]
)
def test_long_text_is_refused(read):
    with pytest.raises(ValueError, match=f"at most {limits.MAX_TEXT:,} characters"):
        read(" " * (limits.MAX_TEXT + 1))


@pytest.mark.filterwarnings("error")
def test_the_largest_stacks_are_paid_to_the_chip():
    most = limits.MAX_CHIPS
    game = deal(POKER, ROYAL, players=6, stacks=most, final_call="required", moves=[0] * 6)
    play(game, f"bet {most // 2 - 1}", f"raise {most - 2}", "all-in", *["call"] * 5, *[0] * 6)
    assert game.returns == [5 * most] + [-most] * 5
    assert f"pot of {6 * most} to seat 0" in game.text()


@pytest.mark.parametrize("bot", ["random", "advisor", "bluffer"])
def test_matches_for_the_largest_stakes_pay_whole_chips_within_the_stacks(bot):
    most = limits.MAX_CHIPS
    rules = {"players": 6, "stacks": most, "ante": most // 20, "blinds": [1, most // 9], "min_bet": most}
    result = card_envs.evaluate(DRAW, bot, opponents=bot, episodes=6, seed=2**64 - 1, episode="match", **rules)
    assert -most <= result.mean <= 5 * most and result.mean * 6 == pytest.approx(round(result.mean * 6))


def test_thousands_of_raises_in_one_round_stay_inside_the_observation():
    batch = card_envs.AllSeats(DRAW, 1, players=2, stacks=limits.MAX_CHIPS)
    batch.reset(0)
    batch.table._backend.slots["game"]["raises"] = 2**15 - 2
    for _ in range(6):
        assert batch.single_observation_space.contains(batch.step([SMALLEST_RAISE]).observations[0])


def test_a_number_too_long_to_print_is_refused_too():
    with pytest.raises(ValueError, match="from 1 to 100,000,000, not a huge number"):
        card_envs.new_game(POKER, stacks=10**5000)


@pytest.mark.filterwarnings("error")
def test_words_for_the_largest_pot_do_not_overflow():
    game = deal(DRAW, players=6, stacks=limits.MAX_CHIPS, ante=limits.MAX_CHIPS - 10, blinds=None, min_bet=2)
    assert game.move_text(TWICE_POT) == f"bet {12 * (limits.MAX_CHIPS - 10)}"
    with pytest.raises(ValueError, match="the most you can put in this round is 10"):
        game.play(TWICE_POT)
