"""The Python side of both games: setups, moves and the table in words."""

import functools
import random
from abc import abstractmethod
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from card_envs import checks
from card_envs._util.words import listed
from card_envs.engine.bits import count
from card_envs.engine.driver import Bot
from card_envs.engine.jit import Array, Record, record_dtype
from card_envs.engine.ruleset import Note, Ruleset
from card_envs.engine.state import LIVE
from card_envs.games.one_card.rules import MOST_DEALT, NO_CARD, NOBODY, ROUND_BITS, to_call

EQUILIBRIUM = 1


class OneCardPoker(Ruleset):
    defaults: ClassVar[dict[str, Any]] = {"players": 2}
    setup_keys = ("first", "deck")
    bots: ClassVar = {"equilibrium": EQUILIBRIUM}
    baseline = "equilibrium"
    hidden_information = True
    reward_unit = "chips"

    card_names: ClassVar[tuple[str, ...]]
    bet_sizes: ClassVar[tuple[int, ...]]
    """In each betting round."""
    words: ClassVar[tuple[tuple[str, ...], tuple[str, ...]]]
    """For each action: with nothing to call, and facing a bet."""
    other_words: ClassVar[dict[str, int]]
    """What else is read as an action, wherever that is legal."""
    equilibrium_file: ClassVar[Path]

    @staticmethod
    @abstractmethod
    def situation_of(seen: int) -> int:
        """The row of the equilibrium's table for an observation, given as bits."""

    def check(self, options: dict[str, Any]) -> dict[str, Any]:
        if not checks.is_whole(options["players"]) or options["players"] != 2:
            raise ValueError(f"{self.env_id} is for 2 players, not {checks.brief(options['players'])}")
        return {"players": 2}

    @property
    def tables(self) -> Array:
        return _tables(self.equilibrium_file)

    def bot_chances(self, bot: Bot, observations: Array) -> Array:
        seen, places = np.unique((observations > 0) @ (1 << np.arange(self.layout.size)), return_inverse=True)
        rows = np.array([self.situation_of(bits) for bits in seen.tolist()], np.int64)
        return self.tables["equilibrium"][0, rows[places]]

    def option_fields(self) -> dict[str, Any]:
        return {}

    def setup_fields(self, setup: dict[str, Any]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if "first" in setup:
            fields |= {"first": checks.whole("first", setup["first"], 0, 1), "staged_first": True}
        if "deck" in setup:
            top = self.parse_cards(setup["deck"])[:MOST_DEALT]
            fields |= {"deck": top + [0] * (MOST_DEALT - len(top)), "staged_cards": len(top)}
        return fields

    def parse_cards(self, given: Any) -> list[int]:
        """Cards from their names or numbers, in one string or in a list. A bare rank is a card that isn't named."""
        words = list(given) if checks.is_list(given) else checks.text("cards", given).replace(",", " ").split()
        choices = [self._cards_called(word) for word in words]
        cards = dict[int, int]()
        for place in sorted(range(len(words)), key=lambda place: len(choices[place])):
            if not (free := [card for card in choices[place] if card not in cards.values()]):
                raise ValueError(f"{checks.brief(words[place])} is named too often; the cards are {self._deck}")
            cards[place] = free[0]
        return [cards[place] for place in range(len(words))]

    def parse(self, state: Record, text: str) -> list[int]:
        words, mask = self.words[bool(to_call(state))], np.zeros(self.action_count, np.int8)
        self.kernels.rules.write_mask(state, mask)
        verb, _, amount = " ".join(text.lower().split()).partition(" ")
        action = words.index(verb) if verb in words else self.other_words.get(verb)
        if action is None or not mask[action]:
            legal = listed([words[action] for action in np.flatnonzero(mask)], "or")
            raise ValueError(f"{checks.brief(text)} is not a move here; you can {legal}")
        if amount and amount.removeprefix("to ") not in map(str, self._amounts(state, words[action])):
            raise ValueError(f"{checks.brief(text)} is not a move here; the sizes are fixed, so say {words[action]}")
        return [action]

    def move_text(self, state: Record, move: int) -> str:
        return self.words[bool(to_call(state))][self.checked_action(move)]

    def describe(self, state: Record, seat: int) -> str:
        live, shown = state.status == LIVE, self.shown(state)
        stage = f"Round {state.betting_round + 1} of {len(self.bet_sizes)}" if self.bet_sizes[1:] else "Betting"
        lines = [f"{stage if live else 'Over'}, pot {state.staked.sum()}"]
        for other in range(2):
            tags = " (you)" * (other == seat) + " (speaks first)" * int(other == state.first)
            fate = f", shows {shown[other]}" if shown else ", folded" * int(other == state.folded)
            lines.append(f"  seat {other}{tags}: staked {state.staked[other]}{fate}")
        lines.append(f"Your card: {self.card_names[state.cards[seat]]}")
        if state.public != NO_CARD:
            lines.append(f"Public card: {self.card_names[state.public]}")
        if live:
            lines.append(f"Seat {state.seat} to act" + (f", {to_call(state)} to call" if to_call(state) else ""))
        elif won := int(state.returns[0]):
            lines.append(f"Seat {int(won < 0)} wins {abs(won)}")
        else:
            lines.append("The pot is split")
        return "\n".join(lines)

    def view(self, state: Record, seat: int) -> str:
        return " ".join(self.card_names[card] for card in (state.cards[seat], state.public) if card != NO_CARD)

    def imagine_notes(self, state: Record, seat: int, public: list[Note], shuffler: random.Random) -> list[Note]:
        first_round = count(state.line % (1 << ROUND_BITS))
        views = self.card_names[state.cards[seat]], self.view(state, seat)
        return [note._replace(view=views[made >= first_round]) for made, note in enumerate(public)]

    def shown(self, state: Record) -> dict[int, str]:
        is_showdown = state.status != LIVE and state.folded == NOBODY
        return {seat: self.card_names[card] for seat, card in enumerate(state.cards) if is_showdown}

    def redeal(self, state: Record, seat: int, shuffler: random.Random) -> None:
        state.deck = state.scripted = 0
        if not self.shown(state):
            unseen = [card for card in range(len(self.card_names)) if card not in (state.cards[seat], state.public)]
            state.cards[1 - seat] = shuffler.choice(unseen)

    @property
    def _deck(self) -> str:
        return listed(self.card_names)

    def _cards_called(self, word: Any) -> list[int]:
        if checks.is_whole(word):
            return [checks.whole("a card", word, 0, len(self.card_names) - 1)]
        wanted = checks.text("a card", word).strip().capitalize()
        if cards := [card for card, name in enumerate(self.card_names) if wanted in (name, name[0])]:
            return cards
        raise ValueError(f"{checks.brief(word)} is not a card; the cards are {self._deck}")

    def _amounts(self, state: Record, verb: str) -> list[int]:
        """What people may add to a move: the chips of a call, or what a raise is by or to."""
        size = self.bet_sizes[state.betting_round]
        raised = [size, size * (state.raises + 1)]
        return {"call": [to_call(state)], "bet": raised, "raise": raised}.get(verb, [])


@functools.cache
def _tables(file: Path) -> Array:
    chances = np.load(file)
    tables = np.zeros(1, record_dtype([("equilibrium", np.float32, chances.shape)]))
    tables["equilibrium"] = chances
    return tables
