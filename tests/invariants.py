"""For each game: random options, and what must hold of a batch of its states after any move.

Those checks work on whole arrays, so that the soak can afford them at every step. Two dearer ones take a single game.
"""

import pickle
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest

from card_envs import games
from card_envs._util.limits import MAX_CHIPS
from card_envs.engine.state import LIVE, TERMINATED
from card_envs.games.set.state import IN_DECK, ON_BOARD, TAKEN
from tests.playing import play, recall


class Invariants(NamedTuple):
    options: Callable
    """(chooser) -> options under which an episode ends soon."""
    conserved: Callable
    """(states, options) asserts that no chip or card has appeared or vanished."""
    longest: Callable
    """(options) -> a number of moves that no episode of random play exceeds."""
    private: tuple[str, ...] = ()
    """Fields of the state with an entry for each seat that only this seat may see."""


def undealt(states, end):
    """Which places of the deck hold a card."""
    places = np.arange(states["deck"].shape[1])
    return (places >= states["deck_top"][:, None]) & (places < end[:, None])


def poker_options(chooser):
    players, scale = chooser.randint(2, 6), chooser.choice([3, 30, 300, 300, MAX_CHIPS])

    def forced():
        return chooser.choice([1, 1, 2, chooser.randint(1, max(scale // 10, 1)), chooser.randint(1, scale)])

    return {
        "players": players,
        "stacks": chooser.choice([scale, "random", [chooser.randint(1, scale) for _ in range(players)]]),
        "ante": chooser.choice([0, forced()]),
        "blinds": chooser.choice([None, sorted([chooser.choice([0, forced()]), forced()])]),
        "min_bet": chooser.choice([forced(), forced(), "auto"]),
        "final_call": chooser.choice(["optional", "required"]),
        "episode": chooser.choice(["hand", "hand", "match", "tournament"]),
        "level_hands": chooser.choice([1, 2, 10]),
        "limit": chooser.choice(["none", "pot", "fixed"]),
        "max_hands": chooser.choice([1, 3, 20]),
        "advice": chooser.random() < 0.8,
    }


def poker_conserved(states, options):
    stacks, first_stacks = states["stacks"].astype(np.int64), states["first_stacks"]
    assert (stacks >= 0).all() and (states["pot"] >= 0).all() and (states["bets"] >= 0).all()
    assert (stacks.sum(axis=1) + states["pot"] == first_stacks.sum(axis=1)).all(), "chips appeared or vanished"
    assert (states["returns"].sum(axis=1) == 0).all()
    if options["stacks"] != "random":
        over = states["status"] != LIVE
        assert (stacks[over] == first_stacks[over] + states["returns"][over]).all(), "a chip missed the rewards"

    in_hand = states["in_hand"][:, None] >> np.arange(6) & 1
    assert (np.bitwise_count(states["hands"]) == 5 * in_hand).all()
    deck = (np.int64(1) << states["deck"]) * undealt(states, states["deck_end"])
    heaps = np.hstack([states["hands"], states["muck"], deck])
    assert (heaps.sum(axis=1) == 2**52 - 1).all() and (np.bitwise_count(heaps).sum(axis=1) == 52).all(), "cards"


def set_options(chooser):
    return {
        "attributes": chooser.choice([3, 4]),
        "wrong_claim": chooser.choice([0, -0.1, -1000]),
        "needless_deal": chooser.choice([0, -0.5]),
        "max_steps": chooser.choice(["auto", "auto", None, 1, 20]),
        "auto_stop": chooser.random() < 0.7,
    }


def set_conserved(states, options):
    cards = 3 ** options["attributes"]
    where, rows = states["where"][:, :cards], np.arange(len(states))[:, None]
    laid = (np.arange(states["places"].shape[1]) < states["place_count"][:, None]) & (states["places"] >= 0)
    for heap, held, kind in [("deck", undealt(states, states["cards"]), IN_DECK), ("places", laid, ON_BOARD)]:
        copies = np.bincount((rows * cards + states[heap])[held], minlength=where.size)
        assert (copies.reshape(where.shape) == (where == kind)).all(), heap
    assert ((where == TAKEN).sum(axis=1) == 3 * states["sets_found"]).all()
    penalties = options["wrong_claim"] * states["wrong_claims"] + options["needless_deal"] * states[
        "needless_deals"
    ].astype(float)
    assert np.allclose(states["returns"][:, 0], states["sets_found"] + penalties)


def points27_options(chooser):
    return {
        "players": chooser.randint(2, 4),
        "max_games": chooser.choice([1, 2, 10]),
        "nearness": chooser.choice([0, 0, 0.5]),
    }


def points27_conserved(states, options):
    pool, hands, rows = states["pool"], states["hands"], np.arange(len(states))[:, None]
    copies = np.bincount((rows * 14 + states["deck"])[undealt(states, states["deck_end"])], minlength=pool.size)
    assert (copies.reshape(pool.shape) == pool).all()
    assert (hands >= 0).all() and (hands.sum(axis=1) + pool <= states["deck_end"][:, None] // 13).all()
    assert (hands @ np.arange(14) == states["totals"]).all()
    if not options["nearness"]:
        assert np.allclose(states["returns"][states["status"] == TERMINATED].sum(axis=1), 0)


def one_card_conserved(states, options):
    cards, staked, returns = states["cards"], states["staked"], states["returns"]
    assert (cards[:, 0] != cards[:, 1]).all() and (cards != states["public"][:, None]).all() and (cards >= 0).all()
    assert ((states["public"] >= 0) == (states["betting_round"] == 1)).all()
    assert (staked >= 1).all() and (staked <= 13).all()
    assert (returns.sum(axis=1) == 0).all() and (-returns[:, :2] <= staked).all()


_ONE_CARD = Invariants(lambda chooser: {"players": 2}, one_card_conserved, lambda options: 8, ("cards",))
_BY_PACKAGE = {
    "card_envs.games.kuhn": _ONE_CARD,
    "card_envs.games.leduc": _ONE_CARD,
    "card_envs.games.poker": Invariants(
        poker_options,
        poker_conserved,
        lambda options: 200 * options["max_hands"],
        ("hands", "thrown", "muck", "profiles"),
    ),
    "card_envs.games.set": Invariants(set_options, set_conserved, lambda options: 5000),
    "card_envs.games.points27": Invariants(
        points27_options, points27_conserved, lambda options: 6 * options["players"] * options["max_games"]
    ),
}


def of(env_id):
    return _BY_PACKAGE[games.find(env_id).package]


def check_nothing_leaks(table, seat):
    """Swap all that `seat` can't see with the next game of the batch. It must see the same."""
    ruleset, swapped = table.ruleset, table._backend.slots.copy()
    states = swapped["game"]
    for name in ("deck", "streams", "seed", *of(ruleset.env_id).private):
        states[name] = np.roll(states[name], 1, axis=0)
    for name in of(ruleset.env_id).private:
        states[name][:, seat] = table._backend.slots["game"][name][:, seat]
    real, other = np.zeros((2, table.size, ruleset.layout.size), np.float32)
    ruleset.kernels.look(table._backend.slots, ruleset.tables, seat, real)
    ruleset.kernels.look(swapped, ruleset.tables, seat, other)
    assert np.array_equal(real, other), "something hidden reached an observation"


def check_every_action(game):
    """The mask says which can be played, and each of those has its words."""
    before, state = pickle.dumps(game), game.state.tobytes()
    assert game.action_mask().any() != game.done and game.legal_actions() == np.flatnonzero(game.action_mask()).tolist()
    for action, legal in enumerate(game.action_mask()):
        if legal:
            by_number, by_words = play(game.clone(), action), play(game.clone(), game.move_text(action))
            assert by_number.state.tobytes() == by_words.state.tobytes() != state
        else:
            with pytest.raises(ValueError, match="is over" if game.done else f"action {action} is "):
                game.play(action)
    assert pickle.dumps(game) == before


def checked_resample(game, seat, seed):
    """It changes nothing that the seat sees or recalls, and keeps no trace of the real cards."""
    twin = game.resample(seat, seed)
    assert np.array_equal(twin.observation(seat), game.observation(seat))
    assert (twin.legal_actions(), twin.seat, twin.returns) == (game.legal_actions(), game.seat, game.returns)
    assert recall(twin, seat) == recall(game, seat)  # the prompt holds the text
    assert pickle.dumps(twin.resample(seat, 7)) == pickle.dumps(game.resample(seat, 7))
    return twin
