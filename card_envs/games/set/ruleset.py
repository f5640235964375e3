"""SET: its options, and what it offers to the rest of the library."""

import random
from typing import Any, ClassVar

import numpy as np

from card_envs import checks
from card_envs._util.limits import MAX_COUNT
from card_envs.engine.driver import Rules, compile_rules, slot_dtype
from card_envs.engine.jit import Record
from card_envs.engine.layout import Layout
from card_envs.engine.ruleset import Ruleset, lower_case
from card_envs.games.set import bots, lookahead, moves, observation, rules, text
from card_envs.games.set.cards import MOST_CARDS, SET_SIZE, parse_cards, spell
from card_envs.games.set.state import IN_DECK, NO_LIMIT, STATE, board, picked, stop_action

STEPS_PER_CARD = 6
WORST_PENALTY = -1000

_RULES = Rules(
    begin=rules.begin,
    play=rules.play,
    write_mask=rules.write_mask,
    passive_move=rules.passive_move,
    observe=observation.observe,
    bot_at_table=bots.bot_at_table,
    bot_from_observation=bots.bot_from_observation,
)


class Set(Ruleset):
    defaults: ClassVar[dict[str, Any]] = {
        "attributes": 3,
        "wrong_claim": -0.1,
        "needless_deal": -0.5,
        "max_steps": "auto",
        "auto_stop": True,
    }
    setup_keys = ("deck",)

    kernels = compile_rules(_RULES)
    slot = slot_dtype(STATE, stop_action(MOST_CARDS) + 1)

    bots: ClassVar = {"greedy": bots.GREEDY, "expert": bots.EXPERT}
    bots_with_effort: ClassVar = {"expert": lookahead.DEEPEST_DECK}
    baseline = "greedy"
    reward_unit = "SETs"

    def check(self, options: dict[str, Any]) -> dict[str, Any]:
        options = lower_case(options)
        attributes = checks.whole("attributes", options["attributes"], 3, 4)
        return {
            "attributes": attributes,
            "wrong_claim": checks.number("wrong_claim", options["wrong_claim"], WORST_PENALTY, 0),
            "needless_deal": checks.number("needless_deal", options["needless_deal"], WORST_PENALTY, 0),
            "max_steps": _check_max_steps(options["max_steps"], 3**attributes),
            "auto_stop": checks.flag("auto_stop", options["auto_stop"]),
        }

    @property
    def cards(self) -> int:
        return 3 ** self.options["attributes"]

    @property
    def action_count(self) -> int:
        return stop_action(self.cards) + 1

    @property
    def layout(self) -> Layout:
        return observation.layout(self.cards)

    @property
    def observation_version(self) -> str:
        return f"set{self.cards}-1"

    def option_fields(self) -> dict[str, Any]:
        return {
            **{name: self.options[name] for name in ("wrong_claim", "needless_deal", "auto_stop")},
            "cards": self.cards,
            "max_steps": self.options["max_steps"] or NO_LIMIT,
        }

    def setup_fields(self, setup: dict[str, Any]) -> dict[str, Any]:
        if "deck" not in setup:
            return {}
        top = parse_cards(setup["deck"], self.cards)
        rest = [card for card in range(MOST_CARDS) if card not in top]
        return {"deck": top + rest, "staged_cards": len(top)}

    def parse(self, state: Record, text: str) -> list[int]:
        return moves.parse(state, text)

    def move_text(self, state: Record, move: int) -> str:
        return moves.move_text(state, self.checked_action(move))

    def describe(self, state: Record, seat: int) -> str:
        return text.describe(state)

    def view(self, state: Record, seat: int) -> str:
        return spell(board(state), self.cards)

    def describe_moves(self, state: Record, actions: list[int]) -> list[str]:
        cards = [action for action in actions if action < self.cards]
        claim = spell(picked(state), self.cards).split() + ["CARD"] * int(SET_SIZE - state.pick_count)
        picks = (
            [f"claim {' '.join(claim)} (from {spell(cards, self.cards)})", "pick CARD (one card of a claim)"]
            if cards
            else []
        )
        return picks + super().describe_moves(state, actions[len(cards) :])

    def redeal(self, state: Record, seat: int, shuffler: random.Random) -> None:
        # The deck is shuffled as it is dealt, so forgetting its order is enough.
        state.deck = 0
        state.deck[state.deck_top : state.cards] = np.flatnonzero(state.where == IN_DECK)
        state.scripted = 0


def _check_max_steps(max_steps: Any, cards: int) -> int | None:
    if isinstance(max_steps, str) and max_steps == "auto":
        return STEPS_PER_CARD * cards
    if max_steps is None:
        return None
    return checks.whole("max_steps, unless it is 'auto' or None for no limit,", max_steps, 1, MAX_COUNT)
