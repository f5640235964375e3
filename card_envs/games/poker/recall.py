"""What a seat knows of a hand's past that the others don't: the cards that it held, and those that it threw."""

import functools
import random

from card_envs.engine.bits import has, members
from card_envs.engine.jit import Record
from card_envs.engine.ruleset import Note
from card_envs.games.poker.cards import DECK_SIZE, HAND_SIZE, as_bits, names
from card_envs.games.poker.moves import cards_drawn


@functools.lru_cache(maxsize=256)  # a hand is named again after every move
def view(hand: int) -> str:
    return f"hand {names(hand)}" if hand else "no hand"


def imagine(state: Record, seat: int, public: list[Note], shuffler: random.Random) -> list[Note]:
    """Walk back from the seat's hand, and put its thrown cards back in, as many as each of its moves took out."""
    hand, thrown = int(state.hands[seat]), members(state.thrown[seat])
    shuffler.shuffle(thrown)

    def take_back(count: int) -> int:
        if count > len(thrown):  # the rest were shuffled back, and may be any cards
            spare = [card for card in range(DECK_SIZE) if not has(hand, card) and card not in thrown]
            thrown.extend(shuffler.sample(spare, count - len(thrown)))
        return as_bits(thrown.pop() for _ in range(count))

    notes, seen = [], view(hand)
    for mover, move, _ in reversed(public):
        earlier = hand
        if mover == seat and move == "fold":
            earlier = take_back(HAND_SIZE)
        elif mover == seat and (count := cards_drawn(move)):
            cards = take_back(count)
            earlier, move = hand ^ as_bits(shuffler.sample(members(hand), count)) | cards, f"discard {names(cards)}"
        notes.append(Note(mover, move, seen))
        if earlier != hand:
            hand, seen = earlier, view(earlier)
    return notes[::-1]
