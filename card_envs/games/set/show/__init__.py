"""SET for people."""

import re
from collections.abc import Sequence
from typing import Any, ClassVar

from rich.text import Text

from card_envs._display.drawing import Block, columns
from card_envs._display.look import BAD, GOOD, NOTICE
from card_envs._display.presentation import Choice, News, Position, Presentation
from card_envs._util.words import counted, listed
from card_envs.engine.jit import Array, Record
from card_envs.games.set.cards import ATTRIBUTES, SET_SIZE, names, sets_among, spell
from card_envs.games.set.show import screen, view
from card_envs.games.set.show.coach import SetCoach, places_of, why_no_set
from card_envs.games.set.state import NO_CARD, board, deal_action, deck_left, full_board

MISSED_SETS_NAMED = 3
_PLACES = re.compile(r"(?:claim|c)?\s*([0-9][0-9\s,]*)")


class Show(Presentation):
    coach = SetCoach
    title = "SET"
    about = "Find three cards that are all alike, or all different, in each way."
    options_for_people: ClassVar = {"max_steps": None, "auto_stop": False}
    choices = (Choice("attributes", "Deck", {"27 cards": 3, "81 cards, in three colours": 4}),)
    asks_if_ready = True

    def rules(self) -> list[str]:
        options, cards = self.ruleset.options, self.ruleset.option_fields()["cards"]
        attributes = list(ATTRIBUTES.items())[: options["attributes"]]
        kinds = listed([f"a {name} ({', '.join(values)})" for name, values in attributes])
        return [
            f"Each of the {cards} cards has {kinds}. {full_board(cards)} of them lie on the board.",
            "Three cards are a SET when each attribute is the same on all three, or different on all three. If you "
            "can say 'two of them are ..., and one is not', it is no SET.",
            "Claim three cards by their places, as in 1 5 9. A SET leaves the board, and new cards take its place. If "
            "you see none, deal adds three more cards. Once the deck is empty, you decide when to stop.",
            f"Find as many as you can. A SET scores 1, a miss {options['wrong_claim']:g}, and a deal while there is a "
            f"SET on the board {options['needless_deal']:g}.",
        ]

    def table(self, game: Position, viewer: int | None) -> Block:
        return screen.table(self, game.state)

    def view(self, game: Position, viewers: Sequence[int]) -> dict[str, Any]:
        return view.table(game.state)

    def controls(self, game: Position) -> dict[str, Any]:
        return view.controls(game.state)

    def picture(self, game: Position, viewer: int) -> Array:
        from card_envs.games.set.show.picture import paint

        return paint(game.state)

    def narrate(self, before: Position, move: int, after: Position) -> list[News]:
        state, cards = after.state, int(after.state.cards)
        if move >= cards:
            # Whether a deal was needless is kept for the end, as it would tell that a SET is there.
            stopped = "stopped." if state.board_count else "cleared the board."
            words = Text("dealt three more cards." if move == deal_action(cards) else stopped)
        elif state.pick_count:
            return []
        elif state.last_claim_was_set:
            words = Text(f"found a SET: {spell(state.last_claim, cards)}.", GOOD)
        else:
            claim = state.last_claim.tolist()
            words = Text(f"missed with {places_of(state, claim)}. {why_no_set(claim, cards)}", BAD)
        return [News("", Text.assemble(self.name(0), " ", words))]

    def outcome(self, final: Position) -> list[Text]:
        state = final.state
        missed = [places_of(state, found) for found in sets_among(board(state))]
        left = "No SET was left on the board."
        if missed:
            named = ", ".join(missed[:MISSED_SETS_NAMED]) + ", ..." * (len(missed) > MISSED_SETS_NAMED)
            left = f"{counted(len(missed), 'SET')} stayed on the board: {named}"
        limit = " The limit on steps ended the game." * final.truncated
        found = f"{self.names[0]} found {counted(state.sets_found, 'SET')}.{limit}"
        return [Text(found, "bold"), Text(left, NOTICE if missed else "")]

    def summary(self, game: Position, results: Sequence[dict[str, Any]]) -> Block:
        return self._scores([game])

    def comparison(self, games: Sequence[Position]) -> Block:
        if not all(game.done for game in games):
            return self._scores(games)
        scores = [round(game.returns[0], 6) for game in games]
        best = [place for place, score in enumerate(scores) if score == max(scores)]
        verdict = f"{self.names_of(best)} {'tied' if best[1:] else 'won'}, on the same deck."
        return [*self._scores(games), Text(verdict, "bold")]

    def _scores(self, games: Sequence[Position]) -> Block:
        rows: list[list[Text | str]] = []
        for place, game in enumerate(games):
            counts = game.state.sets_found, game.state.wrong_claims, game.state.needless_deals
            rows.append([self.name(place), *map(str, counts), f"{round(game.returns[0], 6):g}"])
        return columns(rows, "<>>>>", ("", "SETs", "misses", "needless deals", "score"))

    def keys(self, game: Position) -> list[tuple[str, str]]:
        return [("1 2 3", "claim those cards"), ("d", "deal three more") if deck_left(game.state) else ("s", "stop")]

    def all_keys(self) -> list[tuple[str, str]]:
        return [
            ("1 5 9, 159", "claim that the cards in these places are a SET"),
            ("claim 1ec 2fs 3st", "the same, by the names on the cards"),
            ("d, deal", "add three cards to the board"),
            ("s, stop, y, yes", "end the game, once the deck is empty"),
        ]

    def question(self, game: Position) -> str:
        return "" if deck_left(game.state) else "The deck is empty. Stop? [y, or claim another]"

    def translate(self, game: Position, typed: str) -> str:
        state, words = game.state, typed.lower()
        if places := _PLACES.fullmatch(words):
            return "claim " + spell(_cards_at(state, places[1]), int(state.cards))
        if words in {"n", "no"} and not deck_left(state):
            raise ValueError("go on, then: type three places, or s when you want to stop")
        if words.startswith(names(int(state.cards))):
            return f"claim {words}"
        return {"d": "deal", "s": "stop", "y": "stop", "yes": "stop"}.get(words, typed)

    def automatic_move(self, game: Position, last_typed: str) -> str:
        return "" if deck_left(game.state) or game.state.board_count else "stop"


def _cards_at(state: Record, typed: str) -> list[int]:
    words = typed.replace(",", " ").split()
    if len(words) == 1 and len(words[0]) == SET_SIZE:
        words = list(words[0])
    places = state.places[: state.place_count].tolist()
    on_board = {str(place): card for place, card in enumerate(places, start=1) if card != NO_CARD}
    if len(words) != SET_SIZE or len(set(words)) != SET_SIZE:
        raise ValueError("type three different places, as in 1 5 9")
    for word in words:
        if word not in on_board:
            raise ValueError(f"there is no card in place {word[:10]}")
    return [on_board[word] for word in words]
