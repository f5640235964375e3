"""The classes of hand that policy files read, and the discards that go with them."""

import hashlib

import numpy as np
import pytest

import card_envs
from card_envs.games.poker.abstraction import classes, draws, models
from card_envs.games.poker.ranges.classes import MADE, NAMES
from card_envs.games.poker.state import LAST_DRAW
from tests.constants import STAND


def test_the_classes_have_the_published_chances():
    model, first = models.grouped(classes.read_by("ranges"), models.known(draws.ADVISED)), NAMES.index
    assert model.dealt[first("threes up") : first("222")].sum() == pytest.approx(123_552 / 2_598_960)
    assert model.dealt[first("low flush") : first("twos full")].sum() == pytest.approx(5_108 / 2_598_960)
    improved = model.forward[classes.WAYS + 3, first("99"), first("threes up") :].sum()
    assert improved == pytest.approx(4_656 / 16_215, abs=0.005)
    assert sorted(MADE.values()) == list(MADE.values()) and len(NAMES) == 64


def at_the_first_draw(hand):
    for button in range(2):
        rival = [card for card in ["3c", "4d", "6h", "7c", "9d", "Th", "Jc", "Qd", "4h", "6c"] if card not in hand][:5]
        deck = " ".join(card for pair in zip(hand.split(), rival, strict=True) for card in pair)
        for setup in (deck, " ".join([hand, *rival])):
            game = card_envs.new_game("poker", 0, players=2, setup={"button": button, "deck": setup})
            if all(card in game.move_text(31) for card in hand.split()):
                return game


@pytest.mark.parametrize(
    ("hand", "thrown"),
    [
        ("Ks 8s 5s 5d 2s", ["5d", "8s 2s", "Ks 8s 2s"]),
        ("Ks 8h 5s 5d 2s", ["2s", "8h 2s", "Ks 8h 2s"]),
        ("Ks 9h 8s 7d 6s", ["Ks", "7d 6s", "8s 7d 6s", "9h 8s 7d 6s", "Ks 9h 8s 7d 6s"]),
        ("As 9h 9s 9c 2s", ["2s", "As 2s"]),
        ("As Ah 9s 9c 8s", ["8s"]),
        ("As Ah 9s 9c 9h", []),
        ("As 5h 4s 3s 2s", []),
    ],
)
def test_the_restriction_counted_leaves_one_discard_for_each_number_of_cards(hand, thrown):
    game = at_the_first_draw(hand)
    mask = game.ruleset.restrictions["counted"](game.observation()[None], game.action_mask()[None])[0]
    assert {game.move_text(action) for action in np.flatnonzero(mask)} == {
        game.move_text(STAND),
        *(f"discard {cards}" for cards in thrown),
    }


@pytest.mark.parametrize("final_call", ["optional", "required"])
def test_counted_draws_as_many_as_advised_only_before_the_optional_round(final_call):
    games = card_envs.AllSeats("poker", 500, final_call=final_call)
    caller, turns, fields = card_envs.make_agent("caller", games), games.reset(0), games.observation_fields
    while not turns.observations[:, fields["phase"]][:, LAST_DRAW].all():
        turns = games.step(caller(turns.observations, turns.masks))
    masks = games.ruleset.restrictions["counted"](turns.observations, turns.masks)
    advised = turns.observations[:, fields["advised_discard"]].sum(axis=1)
    assert masks.any(axis=1).all()
    assert ((masks.sum(axis=1) == 1).mean() > 0.98) == (final_call == "optional")
    assert ((np.bitwise_count(masks.argmax(axis=1)) == advised).mean() > 0.98) == (final_call == "optional")


@pytest.mark.parametrize(("name", "digest"), [("ranges", "5d78a695147e"), ("draws", "b009ece07f18")])
def test_an_encoder_never_changes(name, digest):
    games, generator, seen = card_envs.AllSeats("poker", 256, stacks="random"), np.random.default_rng(0), []
    turns = games.reset(0)
    for _ in range(20):
        features, variants = games.ruleset.encoders[name](turns.observations)
        seen += [np.packbits(features > 0.123), variants.astype(np.uint8)]
        turns = games.step((generator.random(turns.masks.shape) * turns.masks).argmax(axis=1))
    assert hashlib.sha256(b"".join(part.tobytes() for part in seen)).hexdigest()[:12] == digest


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, -3, 1e30, 1])
def test_the_encoder_draws_stays_within_bounds_whatever_it_is_given(value):
    ruleset = card_envs.new_game("poker").ruleset
    observations = np.tile(card_envs.new_game("poker", 0).observation(), (ruleset.layout.size, 1))
    np.fill_diagonal(observations, value)
    variants = ruleset.encoders["draws"](observations)[1]
    assert 0 <= variants.min() <= variants.max() < ruleset.encoders["draws"].variants
