"""Turns of a public tree as a network meets them. It has seven choices: the actions of a bet, or a number of cards."""

from typing import NamedTuple

import numpy as np

from card_envs import games, new_game
from card_envs.engine.jit import Array
from card_envs.games.poker.abstraction import Abstraction, classes, draws, models
from card_envs.games.poker.abstraction.public import USUAL_DRAW
from card_envs.games.poker.cards import DISCARD_SIZES, HAND_SIZE
from card_envs.games.poker.ranges.drawing import CLASSES
from card_envs.games.poker.state import ACTIONS, CALL, FOLD, LAST_DRAW, RAISE_TO, is_draw
from card_envs.solving.tree import NONE

ENCODER, RESTRICTION = "draws", "counted"
CHOICES = ACTIONS - FOLD
SMALLEST, HALF, WHOLE, DOUBLE, SHOVE = range(2, CHOICES)  # the raises, after a fold and a call
DRAW = 1 << CHOICES  # the menu of a draw. That of a bet is the set of its legal choices.
COUNTED_DRAWS = [*((1 << cards) - 1 for cards in range(HAND_SIZE + 1)), NONE]
MOST_RAISES = 5  # in a round of a tree, and then only an all-in
ILLEGAL = np.float32(-1e4)


class Turns(NamedTuple):
    rows: Array
    """In the tree."""
    phases: Array
    features: Array
    menus: Array
    moves: Array
    """The public move for each choice, or NONE where the tree lacks it."""
    pots: Array
    """Before the bet that the seat faces."""
    risks: Array
    """The pot that each choice plays for, in those pots."""

    @classmethod
    def with_a_choice(cls, levels: list["Turns"]) -> "Turns":
        turns = cls(*map(np.concatenate, zip(*levels, strict=True)))
        return turns.take((turns.moves != NONE).sum(axis=1) > 1)

    def take(self, picks: Array) -> "Turns":
        return Turns(*(part[picks] for part in self))

    def children(self, nodes: Array) -> tuple[Array, Array]:
        """Which choices are in the tree, and their nodes in that order."""
        made = self.moves != NONE
        return made, (nodes["first"][self.rows, None] + made.cumsum(axis=1) - 1)[made]


class View:
    """A game as the networks see it."""

    def __init__(self, game: str) -> None:
        self.ruleset = games.load(game)
        self.abstraction, self.encoder = Abstraction(self.ruleset), self.ruleset.encoders[ENCODER]
        self.model = models.grouped(classes.read_by(ENCODER), models.known(draws.COUNTED))
        self.dealt = np.array([self.model.classes.gather(*pair) for pair in enumerate(self.model.classes.shares)])
        """By stage."""
        choices = np.arange(CHOICES)[:, None]
        bets = np.arange(DRAW)[:, None, None] >> choices & np.ones(CLASSES, int)
        self.masks = np.where([*bets, choices <= self.most_drawn(ENCODER, RESTRICTION)], np.float32(0), ILLEGAL)
        """By menu, choice and class: what to add to the logits."""

    def turns(
        self, rows: Array, states: Array, odd_shares: Array, hides: bool, generator: np.random.Generator
    ) -> Turns:
        """With all their choices. Of each one's raises, its odd share gets a size that is off the action space.

        If it `hides` them, draws after an all-in are no choice, which saves most of a tree's nodes.
        """
        picks, phases, seats = np.arange(len(rows)), states["phase"], states["seat"]
        _, observations, masks = self.abstraction.holding(states, picks, self.abstraction.typical[0, [0] * len(rows)])
        legal = self.ruleset.restrictions[RESTRICTION](observations, masks)[:, FOLD:] > 0
        drawing, menus = is_draw(phases), legal @ (1 << np.arange(CHOICES))
        legal[raises_in(states) >= MOST_RAISES, SMALLEST:SHOVE] = False
        moves = np.where(legal, np.arange(FOLD, ACTIONS, dtype=np.int32), np.int32(NONE))
        self.abstraction.kernels.publish(states, moves)

        highest = states["highest_bet"]
        owed = (
            np.minimum(highest - states["bets"][picks, phases >> 1, seats], states["stacks"][picks, seats]) * ~drawing
        )
        raises = (moves - RAISE_TO - highest[:, None]).clip(0)
        if len(odd := np.flatnonzero(odd_shares * raises[:, SMALLEST])):
            raises[odd] = _with_odd_sizes(raises[odd], odd_shares[odd], generator)
            np.copyto(moves, RAISE_TO + highest[:, None] + raises, where=raises > 0)
        moves[drawing], menus[drawing] = COUNTED_DRAWS, DRAW
        moves[_is_idle_draw(states, hides)] = [USUAL_DRAW, *[NONE] * (CHOICES - 1)]
        pots = np.maximum(states["pot"] - owed, states["min_bet"]).astype(np.float32)
        risks = (1 + (2.0 * owed[:, None] + raises) / pots[:, None]).astype(np.float32)
        return Turns(rows, phases.copy(), self.encoder(observations)[0], menus, moves, pots, risks)

    def most_drawn(self, encoder: str, restriction: str) -> Array:
        """For each of an encoder's classes, the most cards that a restriction lets all its hands draw."""
        position, hands = self.abstraction.opening(new_game(self.ruleset.env_id, 0)), self.abstraction.typical[0]
        while not is_draw(position.state["phase"]):
            position = position.after(CALL)
        _, observations, masks = self.abstraction.holding(position.states, np.zeros(len(hands), np.int64), hands)
        sizes = self.ruleset.restrictions[restriction](observations, masks)[:, :FOLD] * DISCARD_SIZES
        np.minimum.at(most := np.full(CLASSES, HAND_SIZE), classes.read_by(encoder)[0], sizes.max(axis=1))
        return most


def raises_in(states: Array) -> Array:
    """So far in the round."""
    return states["raises"][np.arange(len(states)), states["phase"] >> 1].sum(axis=1)


def _is_idle_draw(states: Array, hides: bool) -> Array:
    no_last_round = (states["phase"] == LAST_DRAW) & ~states["final_call_required"]
    is_all_in = np.bitwise_count(states["in_hand"] & states["with_chips"]) < 2
    return is_draw(states["phase"]) & (no_last_round | is_all_in & hides)


def _with_odd_sizes(raises: Array, shares: Array, generator: np.random.Generator) -> Array:
    """Rows of rising amounts, or 0. Some move part of the way to the next one up, which keeps them legal."""
    larger = np.minimum.accumulate(np.where(raises, raises, np.inf)[:, :0:-1], axis=1)[:, ::-1]
    sizes, steps = raises[:, :-1], generator.random(larger.shape)
    moved = (sizes > 0) & (larger < np.inf) & (generator.random(larger.shape) < shares[:, None])
    sizes[moved] = np.rint(sizes[moved] * (larger[moved] / sizes[moved]) ** steps[moved])
    return raises
