"""27 points: its options, and what it offers to the rest of the library."""

import random
from collections import Counter
from typing import Any, ClassVar

from card_envs import checks
from card_envs._util.limits import MAX_COUNT
from card_envs.engine.driver import Rules, compile_rules, slot_dtype
from card_envs.engine.jit import Record
from card_envs.engine.ruleset import Ruleset
from card_envs.games.points27 import bots, moves, observation, rules, text
from card_envs.games.points27.cards import KING, MOST_SUITS, NAMES, NO_CARD, held, parse_cards, suits_for
from card_envs.games.points27.state import ACTIONS, DRAW, MOST_PLAYERS, STATE

MAX_NEARNESS = 1000

_RULES = Rules(
    begin=rules.begin,
    play=rules.play,
    write_mask=rules.write_mask,
    passive_move=rules.passive_move,
    observe=observation.observe,
    bot_at_table=bots.bot_at_table,
    bot_from_observation=bots.bot_from_observation,
    idle_action=DRAW,
)


class Points27(Ruleset):
    defaults: ClassVar[dict[str, Any]] = {"players": 2, "max_games": 1000, "nearness": 0.0}
    training_aids = ("nearness",)
    setup_keys = ("order", "deck")

    kernels = compile_rules(_RULES)
    slot = slot_dtype(STATE, ACTIONS)
    action_count = ACTIONS
    layout = observation.LAYOUT
    observation_version = "points27-1"

    bots: ClassVar = {"expert": bots.EXPERT}
    baseline = "expert"
    reward_unit = "wins"

    def check(self, options: dict[str, Any]) -> dict[str, Any]:
        return {
            "players": checks.whole("players", options["players"], 2, MOST_PLAYERS),
            "max_games": checks.whole("max_games", options["max_games"], 1, MAX_COUNT),
            "nearness": checks.number("nearness", options["nearness"], 0, MAX_NEARNESS),
        }

    def option_fields(self) -> dict[str, Any]:
        return {name: self.options[name] for name in ("max_games", "nearness")}

    def setup_fields(self, setup: dict[str, Any]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if "order" in setup:
            order = _check_order(setup["order"], self.players) + list(range(self.players, MOST_PLAYERS))
            positions = [order.index(seat) for seat in range(MOST_PLAYERS)]
            fields |= {"order": order, "positions": positions, "staged_order": True}
        if "deck" in setup:
            top = parse_cards(setup["deck"])
            deck = top + _rest_of_pool(top, suits_for(self.players))
            fields |= {"deck": deck + [NO_CARD] * (MOST_SUITS * KING - len(deck)), "staged_cards": len(top)}
        return fields

    def parse(self, state: Record, text: str) -> list[int]:
        return [moves.parse(state, text)]

    def move_text(self, state: Record, move: int) -> str:
        return moves.move_text(self.checked_action(move))

    def describe(self, state: Record, seat: int) -> str:
        return text.describe(state, seat)

    def view(self, state: Record, seat: int) -> str:
        if state.deck_top == 0:  # the draw for order is soon out of sight
            return text.describe(state, seat)
        return "totals " + " ".join(map(str, state.totals[: self.players].tolist()))

    def redeal(self, state: Record, seat: int, shuffler: random.Random) -> None:
        # The deck is shuffled as it is dealt, so forgetting its order is enough.
        state.deck = NO_CARD
        state.deck[state.deck_top : state.deck_end] = held(state.pool)
        state.scripted = 0


def _check_order(order: Any, players: int) -> list[int]:
    if not (checks.is_list(order) and all(map(checks.is_whole, order)) and sorted(order) == list(range(players))):
        raise ValueError(f"order must list each of the seats 0 to {players - 1} once, not {checks.brief(order)}")
    return [int(seat) for seat in order]


def _rest_of_pool(top: list[int], suits: int) -> list[int]:
    copies = Counter(top)
    for card, named in copies.items():
        if named > suits:
            raise ValueError(f"the deck names {NAMES[card]} {named} times, but the pool has only {suits} of each card")
    return [card for card in NAMES for _ in range(suits - copies[card])]
