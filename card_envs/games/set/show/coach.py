"""SET for the coach: a claim is set against the expert's, and a hint gives that one away a card at a time."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from card_envs._display.advice import amount
from card_envs._display.coach import Coach, Findings, Rating, Reasons
from card_envs._util.words import counted, listed
from card_envs.engine.jit import Record
from card_envs.games.set.cards import ATTRIBUTES, SET_SIZE, features, flaws, sets_among, spell
from card_envs.games.set.state import TAKEN, board, deck_left, picked


class SetCoach(Coach):
    reference = "expert"
    deals = 128  # the expert is slow, and its results vary little

    @staticmethod
    def is_mid_play(game: Any) -> bool:
        return bool(game.state.pick_count) and not game.done

    def words(self, game: Any, play: Sequence[int]) -> str:
        claim = _claim(game.state, play)
        return f"claim {places_of(game.state, claim)}" if claim else game.move_text(play[-1])

    def as_move(self, game: Any, play: Sequence[int]) -> str:
        claim = _claim(game.state, play)
        return f"claim {spell(claim, int(game.state.cards))}" if claim else game.move_text(play[-1])

    def situation(self, game: Any) -> str:
        return f"{game.state.board_count} cards, deck {deck_left(game.state)}"

    def kind(self, game: Any) -> str:
        return "with a SET on the board" if sets_among(board(game.state)) else "with no SET on the board"

    def fault(self, game: Any, played: Sequence[int], better: Sequence[int]) -> str:
        if not (claim := _claim(game.state, played)):
            return "overlooking a SET"
        return "taking a SET that spoils others" if sets_among(claim) else "claiming what is no SET"

    def explain(self, game: Any, findings: Findings) -> Reasons:
        state, advised, played = game.state, findings.advised, findings.played
        found, best = sets_among(board(state)), _claim(state, advised.play)
        claim = _claim(state, played.play) if played else []
        miss = [f"{places_of(state, claim)} is no SET.", why_no_set(claim, int(state.cards))] if claim else []
        why = miss if claim and not sets_among(claim) else []
        if not sets_among(best):
            return Reasons([*why, "Your picks lead to no SET." if found else "There is no SET on the board."])
        if played and sets_among(claim) and set(claim) != set(best):
            why = [_comparison(state, advised, played)]
        elif found[1:]:
            why += [f"Of the {len(found)} SETs on the board, {places_of(state, best)} should leave the most for later."]
        else:
            why += [f"{places_of(state, best)} is the only SET on the board."]
        starts = (listed(places_of(state, best[:known]).split()) for known in range(1, SET_SIZE))
        clues = [
            f"The board has {counted(len(found), 'SET')}. Start with {each}; ask again for more." for each in starts
        ]
        return Reasons(why, clues=clues)


def places_of(state: Record, cards: Sequence[int]) -> str:
    return " ".join(map(str, sorted(state.places.tolist().index(card) + 1 for card in cards)))


def why_no_set(claim: list[int], cards: int) -> str:
    reasons = []
    for attribute in flaws(claim, cards):
        column = list(ATTRIBUTES).index(attribute)
        (pair, _), (odd, _) = Counter(features(cards)[card][column] for card in claim).most_common()
        reasons.append(f"The {attribute} fails: {pair}, {pair}, {odd}.")
    return " ".join(reasons)


def _claim(state: Record, play: Sequence[int]) -> list[int]:
    """Its three cards, if the play is one."""
    cards = [*picked(state), *play]
    return cards if len(cards) == SET_SIZE and max(cards) < state.cards else []


def _comparison(state: Record, advised: Rating, played: Rating) -> str:
    """Of two SETs."""
    left = {card for card in range(state.cards) if state.where[card] != TAKEN}
    best, claim = _claim(state, advised.play), _claim(state, played.play)
    most, fewer = (len(sets_among(left - set(cards))) for cards in (best, claim))
    words = (
        f"Both are SETs, but they leave different cards: the expert goes on to score {amount(advised.value - 1)} "
        f"after {places_of(state, best)}, and {amount(played.value - 1)} after {places_of(state, claim)}"
    )
    return words + (
        f", whose cards are needed for more SETs: {fewer} stay possible, not {most}." if fewer < most else "."
    )
