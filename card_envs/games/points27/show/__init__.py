"""27 points for people."""

from collections.abc import Sequence
from typing import Any

from rich.text import Text

from card_envs._display.drawing import Block
from card_envs._display.presentation import News, Position, Presentation
from card_envs.engine.bits import members
from card_envs.engine.jit import Array
from card_envs.games.points27.cards import NAMES, VALUES, held, parse_cards
from card_envs.games.points27.show import narration, screen, view
from card_envs.games.points27.show.coach import Points27Coach
from card_envs.games.points27.state import ROUNDS

DRAW_ON = ("dd", "draw on")


class Show(Presentation):
    coach = Points27Coach
    title = "27 points"
    about = "Draw or discard six times, and end on exactly 27."
    is_for_company = True
    keeps_results = True
    quit_key = ""  # q is the queen

    def rules(self) -> list[str]:
        return [
            "Hold exactly 27 points after six rounds. An ace is 1, a jack 11, a queen 12 and a king 13.",
            "Everyone draws a number from 1 to 10, and you play from the highest down. Tied players draw again.",
            "Hands start empty and lie face up. In each round you either draw a card from the pool or discard one of "
            "yours; you can't pass. The pool has two of each card for two players and three for more, and discards "
            "don't go back into it.",
            "If just one player has 27 at the end, that player wins. If several do, only they play another game. If "
            "nobody does, all who are still in play again.",
        ]

    def table(self, game: Position, viewer: int | None) -> Block:
        return screen.table(self, game.state)

    def view(self, game: Position, viewers: Sequence[int]) -> dict[str, Any]:
        return view.table(game.state)

    def controls(self, game: Position) -> dict[str, Any]:
        return view.controls(game.state)

    def picture(self, game: Position, viewer: int) -> Array:
        from card_envs.games.points27.show.picture import paint

        return paint(self, game.state, viewer)

    def opening(self, game: Position) -> list[News]:
        return narration.opening(self, game.state)

    def narrate(self, before: Position, move: int, after: Position) -> list[News]:
        return [narration.move(self, before.state, move, after.state)]

    def final_position(self, before: Position, move: int, after: Position) -> Position:
        final = before.clone()
        final.state.max_games = final.state.games_played + 1  # so that no new game is begun
        final.play(before.move_text(move))
        final.state.max_games = before.state.max_games
        return final

    def outcome(self, final: Position) -> list[Text]:
        return [Text(narration.outcome(self, final.state), "bold")]

    def result(self, final: Position) -> dict[str, Any]:
        state, players = final.state, members(final.state.last_players)
        return {
            "game": int(state.games_played),
            "players": [self.full_names[seat] for seat in players],
            "totals": [int(state.last_totals[seat]) for seat in players],
            "winners": [self.full_names[seat] for seat in members(state.last_winners)],
            "final": len(members(state.last_winners)) == 1,
        }

    def summary(self, game: Position, results: Sequence[dict[str, Any]]) -> Block:
        return narration.summary(self, game.state, results)

    def keys(self, game: Position) -> list[tuple[str, str]]:
        hand = dict.fromkeys(NAMES[card] for card in held(game.state.hands[game.seat]))
        draw_on = [(DRAW_ON[0], "draw until the last round")] * int(game.state.rounds_played < ROUNDS - 2)
        return [("d", "draw"), *draw_on, *[(" ".join(hand), "discard that card")] * bool(hand)]

    def all_keys(self) -> list[tuple[str, str]]:
        return [
            ("d, draw", "take a card from the pool"),
            (", ".join(DRAW_ON), "draw in every round before the last"),
            ("7, K, 13, discard K", "throw away a card of yours"),
        ]

    def translate(self, game: Position, typed: str) -> str:
        word = typed.lower()
        if word in ("d", *DRAW_ON):
            return "draw"
        if word == "q" and not game.state.hands[game.seat, parse_cards(word)[0]]:
            raise ValueError("you hold no Q; to leave, type quit")
        return f"discard {word}" if word.isdigit() or word.upper() in VALUES else typed

    def automatic_move(self, game: Position, last_typed: str) -> str:
        return "draw" if last_typed.lower() in DRAW_ON and 0 < game.state.rounds_played < ROUNDS - 1 else ""
