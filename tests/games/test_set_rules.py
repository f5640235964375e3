"""The rules of SET."""

import math
from itertools import combinations, product

import gymnasium as gym
import numpy as np
import pytest

import card_envs
from card_envs import games
from card_envs.games.set.cards import names, sets_among, third_card
from card_envs.games.set.state import board
from tests.constants import SET
from tests.playing import fields, is_set

DEAL, STOP = 27, 28
CARDS = ["".join(letters) for letters in product("123", "efs", "cst")]
NO_SET = "1ec 1es 1fc 1fs 2ec 2es 2ft 2st 3ft"


def scripted(deck, **options):
    return card_envs.new_game(SET, 0, setup={"deck": deck}, **options)


def on_board(game):
    return [names(game.ruleset.cards)[card] for card in board(game.state)]


def cards_in(plane):
    return {CARDS[card] for card in np.flatnonzero(plane)}


def without_set(chosen, allowed, size):
    """Every way to add cards from the bits of `allowed` that makes no SET."""
    if len(chosen) == size:
        yield chosen
    while len(chosen) < size <= len(chosen) + allowed.bit_count():
        card = allowed.bit_length() - 1
        rest = allowed = allowed ^ 1 << card
        for other in chosen:
            rest &= ~(1 << int(third_card(card, other)))
        yield from without_set([*chosen, card], rest, size)


def last_refill_leaves_no_set():
    """A deck, and the six claims that leave NO_SET on the board."""

    def split(cards):
        if not cards:
            return []
        for triple in combinations(cards, 3):
            if triple[0] == cards[0] and is_set(triple):
                rest = split([card for card in cards if card not in triple])
                if rest is not None:
                    return [" ".join(triple), *rest]
        return None

    claims = split([card for card in CARDS if card not in NO_SET])
    return " ".join([*claims, NO_SET]), claims


@pytest.mark.parametrize(("cards", "sets"), [(27, 117), (81, 1080)])
def test_the_sets_are_those_in_which_each_attribute_is_all_the_same_or_all_different(cards, sets):
    expected = [triple for triple in combinations(range(cards), 3) if is_set([names(cards)[card] for card in triple])]
    assert sets_among(range(cards)) == expected
    assert len(expected) == sets


def test_cards_are_numbered_by_number_then_fill_then_shape_then_colour():
    assert list(names(27)) == CARDS
    assert list(names(81)) == [name + colour for name in CARDS for colour in "rgp"]


def test_2106_boards_have_no_set_and_dealing_on_them_is_free():
    boards = list(without_set([], 2**27 - 1, 9))
    assert len(boards) == 2106
    for cards in boards[::10]:
        game = scripted([CARDS[card] for card in cards])
        game.play("deal")
        assert game.returns == [0]


@pytest.mark.parametrize("attributes", [3, 4])
def test_random_games_follow_a_plain_reading_of_the_rules(attributes):
    choices, full = np.random.default_rng(0), 3 * attributes
    for seed in range(60 if attributes == 3 else 6):
        game = card_envs.new_game(SET, seed, attributes=attributes, max_steps=None)
        deck, score, shown = 3**attributes - full, 0.0, set(on_board(game))
        while not game.done:
            cards = on_board(game)
            sets = [triple for triple in combinations(cards, 3) if is_set(triple)]
            assert deck or sets
            if deck and (not sets or choices.random() < 0.1):
                game.play("deal")
                score, new = score - 0.5 * bool(sets), 3
            else:
                claim = sets[choices.integers(len(sets))] if choices.random() < 0.7 else choices.choice(cards, 3, False)
                game.play("claim " + " ".join(claim))
                score += 1 if is_set(claim) else -0.1
                cards = [card for card in cards if card not in claim or not is_set(claim)]
                new = min(deck, max(full - len(cards), 0))
            assert set(on_board(game)) & shown == set(cards) and len(on_board(game)) == len(cards) + new
            assert game.returns == [pytest.approx(score)]
            deck, shown = deck - new, shown | set(on_board(game))
        assert deck == 0 and not any(map(is_set, combinations(on_board(game), 3))) and not game.truncated


def test_a_refill_takes_the_places_that_were_emptied():
    game = scripted("1ec 2fs 1es 3sc 1et 2st 3fc 3fs 2ec 1ft 2ft 3ft")
    game.play("claim 1et 1ec 1es")
    assert " ".join(on_board(game)) == "1ft 2fs 2ft 3sc 3ft 2st 3fc 3fs 2ec"


def test_a_board_of_twelve_is_not_refilled_and_the_next_deal_closes_its_gaps():
    game = scripted(CARDS)
    game.play("deal")
    game.play("claim 1fc 1fs 1ft")
    assert "  1ec 1es 1et\n  --- --- ---\n  1sc 1ss 1st\n  2ec 2es 2et" in game.text()
    game.play("deal")
    assert on_board(game) == CARDS[:3] + CARDS[12:15] + CARDS[6:12]


@pytest.mark.parametrize(("attributes", "deals"), [(3, 6), (4, 23)])
def test_the_board_can_hold_the_whole_deck_and_only_then_may_the_player_stop(attributes, deals):
    game = card_envs.new_game(SET, 0, attributes=attributes, needless_deal=-2)
    for _ in range(deals):
        assert game.action_mask()[-2:].tolist() == [1, 0]
        game.play("deal")
    assert game.action_mask().tolist() == [1] * 3**attributes + [0, 1]
    assert game.returns == [-2 * deals]
    game.play("stop")
    assert game.done and not game.truncated


def test_a_wrong_claim_costs_and_leaves_the_board_alone():
    game = scripted(CARDS, wrong_claim=-0.25)
    game.play("claim 1ec 1es 1fc")
    assert (game.returns, on_board(game)) == ([-0.25], CARDS[:9])
    assert "Last claim: 1ec 1es 1fc, not a SET (fill, shape)" in game.text()


def test_a_claim_finishes_the_picks_made_so_far_and_a_deal_drops_them():
    game = scripted(CARDS)
    game.play("pick 1es")
    with pytest.raises(ValueError, match="must include what you have already picked: 1es"):
        game.play("claim 1fc 1fs 1ft")
    with pytest.raises(ValueError, match="already picked 1es"):
        game.play(CARDS.index("1es"))
    dealt = game.clone()
    dealt.play("deal")
    assert not fields(dealt)["picked"].any()
    game.play("CLAIM 1EC, 1es, 1et")
    assert game.returns == [1]


def test_the_observation_and_mask_show_the_cards_and_not_the_sets():
    game = scripted(CARDS)
    game.play("claim 1ec 1es 1et")
    game.play("pick 1fc")
    game.play("pick 1fs")
    assert cards_in(fields(game)["board"]) == set(CARDS[3:12])
    assert cards_in(fields(game)["picked"]) == {"1fc", "1fs"}
    assert cards_in(fields(game)["unseen"]) == set(CARDS[12:])
    assert game.observation()[3 * 27 :].tolist() == pytest.approx([0, 0, 1, 15 / 18, 157 / 162])
    assert np.flatnonzero(game.action_mask()).tolist() == [*range(5, 12), DEAL]

    barren, rich = scripted(NO_SET), scripted(CARDS)
    assert np.array_equal(barren.observation()[3 * 27 :], rich.observation()[3 * 27 :])
    assert np.array_equal(barren.action_mask()[DEAL:], rich.action_mask()[DEAL:])


@pytest.mark.parametrize(("options", "limit"), [({}, 162), ({"attributes": 4}, 486), ({"max_steps": 10}, 10)])
def test_repeating_one_wrong_claim_is_truncated_at_the_limit(options, limit):
    env = gym.make(SET, on_illegal="raise", **options)
    wrong = [0, 1, 3]
    env.reset(seed=0, options={"deck": [names(env.action_space.n - 2)[card] for card in wrong]})
    steps = [env.step(wrong[step % 3])[1:4] for step in range(limit)]
    assert [flags for _, *flags in steps] == [[False, False]] * (limit - 1) + [[False, True]]
    assert sum(reward for reward, *_ in steps) == pytest.approx(-0.1 * (limit // 3))


def test_without_a_limit_a_game_goes_on():
    game = scripted(CARDS, max_steps=None)
    for _ in range(200):
        game.play("claim 1ec 1es 1fc")
    assert not game.done and fields(game)["steps_left"] == 1


@pytest.mark.parametrize("max_steps", [18, 162], ids=["on the last step allowed", "in good time"])
def test_a_last_refill_that_leaves_no_set_terminates_on_that_step(max_steps):
    deck, claims = last_refill_leaves_no_set()
    env = gym.make(SET, max_steps=max_steps)
    env.reset(seed=0, options={"deck": deck})
    steps = [env.step(CARDS.index(card))[1:4] for card in " ".join(claims).split()]
    assert steps[-1] == (1, True, False)
    assert not any(terminated or truncated for _, terminated, truncated in steps[:-1])


def test_without_auto_stop_the_player_decides_and_only_then_hears_what_was_missed():
    deck, claims = last_refill_leaves_no_set()
    game = scripted(deck, auto_stop=False)
    for claim in claims:
        game.play(f"claim {claim}")
    assert not game.done and "left on the board" not in game.text()
    game.play("stop")
    assert game.done and game.text().endswith("SETs left on the board: none")

    game = scripted(CARDS, auto_stop=False)
    for start in range(0, 24, 3):
        game.play("claim " + " ".join(CARDS[start : start + 3]))
    game.play("stop")
    assert game.text().endswith("SETs left on the board: 3sc 3ss 3st")


@pytest.mark.filterwarnings("ignore:a masked-out action")
def test_the_passive_move_never_scores():
    env = gym.make(SET)
    env.reset(seed=0, options={"deck": CARDS})  # the three lowest cards are a SET
    assert [env.step(STOP)[1] for _ in range(3)] == [0, 0, -0.1]
    for _ in range(6):
        env.step(DEAL)
    assert env.step(DEAL)[1:3] == (0, True)


def test_a_setup_holds_for_one_episode_and_is_gone_from_a_resampled_game():
    env = gym.make(SET)
    env.reset(seed=0, options={"deck": CARDS})
    other = env.unwrapped.game.resample(0, seed=1)
    other.play("deal")
    assert on_board(other)[:9] == CARDS[:9] and on_board(other)[9:] != CARDS[9:12]
    assert np.array_equal(env.reset(seed=0)[0], gym.make(SET).reset(seed=0)[0])


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("claim 1ec 1es", "needs three cards, not 2"),
        ("claim 1ec 1ec 1es", "1ec is named twice"),
        ("claim 1ec 1es 3st", "3st is not on the board"),
        ("claim 1ec 1es 1etr", r"'1etr' is not a card; write number \(1/2/3\), fill \(e/f/s\), shape \(c/s/t\), as in"),
        ("pick", "needs one card, not 0"),
        ("stop", "still has 18 cards"),
        ("deal 6", "not a move"),
        ("", "not a move"),
        (26, "3st is not on the board"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(move, reason):
    game = scripted(CARDS)
    before = game.state.tobytes()
    with pytest.raises(ValueError, match=reason):
        game.play(move)
    assert game.state.tobytes() == before


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"attributes": 5}, "from 3 to 4"),
        ({"wrong_claim": 0.1}, "from -1,000 to 0"),
        ({"needless_deal": math.nan}, "from -1,000 to 0"),
        ({"max_steps": 0}, "None for no limit"),
        ({"max_steps": "many"}, "'auto'"),
        ({"auto_stop": 1}, "True or False"),
        ({"players": 2}, "unknown option"),
        ({"setup": {"deck": "1ec 1ec"}}, "named twice"),
        ({"setup": {"deck": 5}}, "must be text"),
        ({"attributes": 4, "setup": {"deck": "1ec"}}, r"colour \(r/g/p\)"),
    ],
)
def test_bad_options_name_the_limit(options, reason):
    with pytest.raises(ValueError, match=reason):
        card_envs.new_game(SET, **options)


def test_options_as_people_type_them():
    assert games.load("set", max_steps="Auto").options == games.load("set").options
