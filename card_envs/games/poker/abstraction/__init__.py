"""Poker for the solver and the best response."""

import math
import re
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset
from card_envs.games.poker import betting, moves
from card_envs.games.poker.abstraction import classes, draws, menus, models, names, public
from card_envs.games.poker.cards import DISCARD_CHOICES, HAND_SIZE, as_bits, cards_at, parse_cards, parse_hand
from card_envs.games.poker.cards import names as card_names
from card_envs.games.poker.ruleset import Poker
from card_envs.games.poker.state import ALL_IN, CALL, NOT_YET, RAISE_TO, STAND, STATE, cost_so_far, is_drawing
from card_envs.solving import abstraction, solution
from card_envs.solving.model import Model
from card_envs.solving.tree import END, Position, compile_tree

SOLUTIONS = Path(__file__).with_name("solutions.safetensors")  # by python -m train.presolve
_KEY_FIELDS = "two_draws", "final_call_required", "limit", "ante", "small_blind", "big_blind", "min_bet"
_COUNTED_DRAW = re.compile(r"(?:discard|draw) ([0-9]{1,9})(?: cards?)?")


class Abstraction(abstraction.Abstraction):
    kernels = compile_tree(Poker.kernels.rules, public.PUBLIC_RULES)
    names, categories = names.NAMES, names.CATEGORIES

    def __init__(self, ruleset: Ruleset) -> None:
        super().__init__(ruleset)
        fields = ruleset.option_fields()
        self.blind = fields["big_blind"] or fields["ante"] or fields["min_bet"]
        self.named = models.partition(classes.load()[0].named, len(self.names))
        self.model, self.fine = models.solvers(), models.known(draws.BEST)
        self.typical, self.stand_ins = models.typical(), models.stand_ins("ranges")

    def setups(self) -> list[dict[str, Any]]:
        """With equal stacks, another button only turns the table."""
        is_even = len(set(np.atleast_1d(self.ruleset.options["stacks"]).tolist())) == 1
        return [{"button": button} for button in range(1 if is_even else self.ruleset.players)]

    def rewound(self, game: Any) -> Array:
        states = np.frombuffer(bytearray(game.state.tobytes()), STATE)
        public.rewind(states, self.ruleset.tables)
        return states

    def leader(self, opening: Position) -> int:
        return int(opening.state["button"])

    def key(self, opening: Position) -> Hashable:
        state, leader = opening.state, self.leader(opening)
        stacks = state["first_stacks"].tolist()
        return *(int(state[name]) for name in _KEY_FIELDS), *filter(None, stacks[leader:] + stacks[:leader])

    def pot(self, position: Position) -> int:
        return sum(int(cost_so_far(position.state, seat)) for seat in range(self.ruleset.players))

    def stacks(self, position: Position) -> list[int]:
        return position.state["stacks"].tolist()[: self.ruleset.players]

    def solve_at(self, position: Position) -> menus.Solve:
        return menus.solve_at(position.state)

    def menu(self, position: Position, sizes: Sequence[float] | None) -> Array:
        return menus.for_solve(position.state, self.solve_at(position), sizes)

    def budget(self, position: Position) -> abstraction.Budget:
        return self.solve_at(position).budget

    def shipped(self, opening: Position) -> solution.Solution | None:
        return solution.load(SOLUTIONS).get(str(self.key(opening)))

    def full_menu(self, sizes: Sequence[float] | None) -> Array:
        return menus.for_response(sizes)

    def line_of(self, game: Any) -> list[str]:
        return [f"discard {cards}" if (cards := moves.cards_drawn(words)) else words for _, words in game.history()]

    def read(self, position: Position, text: str) -> int:
        state, words = position.state, " ".join(text.lower().split())
        if words.startswith(("discard ", "draw ")) and is_drawing(state):
            counted = _COUNTED_DRAW.fullmatch(words)
            if (cards := int(counted[1]) if counted else len(parse_cards(words.partition(" ")[2]))) > HAND_SIZE:
                raise ValueError(f"a hand has only {HAND_SIZE} cards")
            return (1 << cards) - 1
        return int(public.public_move(state, moves.parse(state, re.sub(r"^draw\b", "discard", words))))

    def words(self, position: Position, move: int) -> str:
        state = position.state
        is_all_in = move > CALL and move - RAISE_TO == betting.all_in_total(state, state.seat)
        return moves.public_text(move) or moves.move_text(state, ALL_IN if is_all_in else move)

    def legal(self, position: Position) -> list[str]:
        counted = f"discard N (from 1 to {HAND_SIZE} cards)"
        return [counted if words.startswith("discard") else words for words in moves.describe_legal(position.state)]

    def nearest(self, position: Position, move: int, moves: Sequence[int]) -> int | None:
        raises = [other for other in moves if other > CALL and move > CALL]
        return min(raises, key=lambda other: abs(math.log((other - RAISE_TO) / (move - RAISE_TO))), default=None)

    def parse_hand(self, position: Position, cards: Any) -> int:
        return as_bits(parse_hand(cards))

    def cards_of(self, game: Any) -> str:
        return card_names(game.state["hands"][game.seat])

    def fine_class(self, stage: int, hand: int) -> int:
        return classes.load()["of_profile"].item(0, stage, _profile(hand))

    def stages(self, states: Array, seats: Any) -> Array:
        return (states["drawn"][np.arange(len(states)), 1, seats] != NOT_YET).astype(int)

    def stand_ins_of(self, encoder: str | None) -> Array | None:
        return models.stand_ins(encoder) if encoder in classes.ENCODERS else None

    def named_move(self, move: int, hand: int) -> str | None:
        if not STAND < move < DISCARD_CHOICES:
            return None
        return f"discard {card_names(cards_at(hand, classes.load()['best'].item(0, _profile(hand), move.bit_count())))}"

    def outcomes(self, position: Position, text: str, hand: int) -> Array:
        if (move := self.read(position, text)) >= DISCARD_CHOICES:
            return super().outcomes(position, text, hand)
        if move == STAND or _COUNTED_DRAW.fullmatch(" ".join(text.lower().split())):
            text = self.named_move(move, hand) or "stand"
        held = position.states.take([0])[0]
        held["hands"][position.seat] = hand
        discard = moves.parse(held, re.sub(r"(?i)^\s*draw\b", "discard", text))
        stage = self.stage(position.after(move), position.seat)
        return draws.outcomes(np.array([[hand]]), np.array([[discard]]), 4 * draws.SAMPLES)[stage, 0]

    def drawing_like(self, opening: Position, ask: Callable[[Position], Array]) -> Model:
        """It is asked at each draw of a hand in which everyone calls and takes three cards."""
        position, chances = opening, np.zeros((classes.FINE, DISCARD_CHOICES))
        while position.seat != END:
            if is_draw := is_drawing(position.state):
                chances += ask(position)[:, :DISCARD_CHOICES]
            position = position.after(0b111 if is_draw else CALL)
        return models.drawing_like(chances)


def _profile(hand: int) -> int:
    return draws.profiles_of(np.array([hand])).item()
