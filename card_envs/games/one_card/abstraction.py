"""Both games for the solver. A class of hand is one card, so the model is the game itself."""

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from card_envs import checks
from card_envs.engine.bits import count
from card_envs.engine.driver import Rules, clear
from card_envs.engine.jit import Array, Record, rule
from card_envs.engine.lanes import LANES, zeros
from card_envs.engine.ruleset import Ruleset
from card_envs.engine.scratch import scratch_numbers
from card_envs.engine.state import LIVE
from card_envs.games.one_card.rules import ANTE, NO_CARD, NOBODY, ROUND_BITS, STATE
from card_envs.games.one_card.ruleset import OneCardPoker
from card_envs.solving import abstraction
from card_envs.solving.model import Model, Partition
from card_envs.solving.tree import CHANCE, END, NONE, Kernels, Position, PublicRules, compile_tree

NO_MENU = np.zeros(1)  # every legal move is in every tree


@rule
def card_is_due(state: Record) -> bool:
    return state.betting_round > 0 and state.public == NO_CARD


@rule
def describe(state: Record, node: Record) -> None:
    node.seat = END if state.status != LIVE else CHANCE if card_is_due(state) else state.seat
    node.street, node.board = state.public != NO_CARD, state.public + 1
    node.in_hand = 0b11 if state.folded == NOBODY else 1 << (1 - state.folded)
    stake = min(state.staked[0], state.staked[1]) if node.seat == END else max(state.staked[0], state.staked[1])
    for seat in range(2):
        node.fold[seat] = -state.staked[seat]
        node.lose[seat] = stake if state.folded == 1 - seat else -stake
        node.win[seat] = -stake if state.folded == seat else stake


@rule
def same_move(state: Record, move: int) -> int:
    return move


@rule
def hold(state: Record, tables: Record, hand: int) -> None:
    state.cards[state.seat] = hand


def kernels_for(rules: Rules, actions: int, cards: int) -> Kernels:
    make_move, write_mask = rules.play, rules.write_mask

    @rule
    def play(state: Record, tables: Record, move: int) -> int:
        """The public card is a move of its own."""
        public = move if card_is_due(state) else state.public
        if not card_is_due(state):
            make_move(state, tables, move)
        state.public = public
        return NONE

    @rule
    def list_moves(state: Record, menu: float, moves: Array) -> None:
        legal, listed = scratch_numbers(), 0
        clear(legal)
        write_mask(state, legal)
        for move in range(cards if card_is_due(state) else actions):
            if legal[move] or card_is_due(state):
                moves[listed], listed = move, listed + 1

    return compile_tree(rules, PublicRules(play, describe, list_moves, same_move, hold))


@functools.cache
def _model(cards: int, strength: Callable[[int, int], int], publics: int) -> Model:
    """`publics` is how many cards may come as the public one."""
    meetings = zeros((1 + publics, 2, LANES, LANES))
    for board, theirs, ours in np.ndindex(1 + publics, cards, cards):
        if len({board - 1, theirs, ours}) == 3:
            lead = np.sign(strength(ours, board - 1) - strength(theirs, board - 1))
            meetings[board, :, theirs, ours] = np.array([1, (1 + lead) / 2]) / (cards - 2 if board else 1)
    classes = Partition(np.arange(LANES)[None], (np.arange(LANES) < cards)[None] / cards, LANES)
    return Model(classes, zeros((0, LANES, LANES)), zeros((0, LANES, LANES)), meetings)


class OneCardAbstraction(abstraction.Abstraction):
    ruleset: OneCardPoker
    is_exact, blind = True, ANTE

    @staticmethod
    def strength(card: int, public: int) -> int:
        return card

    def __init__(self, ruleset: Ruleset) -> None:
        super().__init__(ruleset)
        cards = len(self.names)
        self.model = self.fine = _model(cards, type(self).strength, cards * (len(self.ruleset.bet_sizes) > 1))
        self.named = Partition(self.fine.classes.groups.clip(0, cards - 1), self.fine.classes.shares, cards)
        self.typical = self.stand_ins = self.fine.classes.groups

    def setups(self) -> list[dict[str, Any]]:
        return [{"first": 0}, {"first": 1}]

    def rewound(self, game: Any) -> Array:
        states, first = np.zeros(1, STATE), game.state["first"]
        fields = {"players": 2, "seat": first, "first": first, "cards": (0, 1), "staked": ANTE}
        for name, value in (fields | {"public": NO_CARD, "folded": NOBODY}).items():
            states[name] = value
        return states

    def leader(self, opening: Position) -> int:
        return opening.seat

    def key(self, opening: Position) -> Hashable:
        return self.ruleset.env_id

    def menu(self, position: Position, sizes: Sequence[float] | None) -> Array:
        return self.full_menu(sizes)

    def budget(self, position: Position) -> abstraction.Budget:
        return abstraction.Budget(0.0001, 10**7)

    def full_menu(self, sizes: Sequence[float] | None) -> Array:
        return NO_MENU

    def line_of(self, game: Any) -> list[str]:
        line, state = super().line_of(game), game.state
        if state["public"] != NO_CARD:
            line.insert(count(state["line"] % (1 << ROUND_BITS)), self.names[state["public"]])
        return line

    def read(self, position: Position, text: str) -> int:
        if position.seat == CHANCE:
            return self.ruleset.parse_cards([text])[0]
        return self.ruleset.parse(position.state, text)[0]

    def words(self, position: Position, move: int) -> str:
        return self.names[move] if position.seat == CHANCE else self.ruleset.move_text(position.state, move)

    def legal(self, position: Position) -> list[str]:
        moves = position.new_tree().moves_at(position.states, NO_MENU)[0].tolist()
        return [self.words(position, move) for move in moves if move != NONE]

    def parse_hand(self, position: Position, cards: Any) -> int:
        public = [] if position.state["public"] == NO_CARD else [int(position.state["public"])]
        if len(held := self.ruleset.parse_cards([*checks.as_list(cards), *public])) != 1 + len(public):
            raise ValueError(f"a hand is one card, not {checks.brief(cards)}")
        return held[0]

    def cards_of(self, game: Any) -> str:
        return self.names[game.state["cards"][game.seat]]

    def fine_class(self, stage: int, hand: int) -> int:
        return hand

    def can_hold(self, states: Array) -> Array:
        return (self.typical < len(self.names)) & (self.typical != states["public"][:, None])
