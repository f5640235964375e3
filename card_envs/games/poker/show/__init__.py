"""Poker for people."""

from collections.abc import Sequence
from typing import Any, ClassVar

from rich.text import Text

from card_envs._display.advice import Advice
from card_envs._display.drawing import Block, columns
from card_envs._display.presentation import Caution, Choice, HintRequest, News, Offer, Position, Presentation
from card_envs._util.words import counted
from card_envs.engine.bits import count, lowest
from card_envs.engine.jit import Array
from card_envs.games.poker.show import hints, keys, narration, rulebook, screen, view
from card_envs.games.poker.show.coach import PokerCoach
from card_envs.games.poker.show.styles import STYLES
from card_envs.games.poker.state import is_drawing


class Show(Presentation):
    options_for_people: ClassVar = {"episode": "match", "max_hands": 100_000}
    episodes: ClassVar = {
        "tournament": Offer("tournament", "the stakes rise, so it ends within some 100 hands", {"min_bet": "auto"}),
        "match": Offer("fixed stakes", "as in the original; it may take a thousand hands", {}),
    }
    choices = (
        Choice("limit", "Betting", {"No limit": "none", "Pot limit": "pot", "Fixed limit": "fixed"}),
        Choice("stacks", "Chips", {str(chips): chips for chips in (20, 50, 100, 200)}),
        Choice("final_call", "A last bet", {"Must be called": "required", "Needn't be called": "optional"}),
    )
    coach = PokerCoach
    styles = STYLES
    other_opponents = (
        "--level easy or normal seats weaker opponents than trained, and --simulations 1000 the Monte Carlo advisor."
    )
    deal_word = "hand"

    @property
    def title(self) -> str:
        return "Poker" if self._two_draws else "Five-card draw"

    @property
    def about(self) -> str:
        return "Two draws, with bets after each." if self._two_draws else "The card-room game: bet, draw, bet."

    @property
    def _two_draws(self) -> bool:
        return self.ruleset.option_fields()["two_draws"]

    def rules(self) -> list[str]:
        return rulebook.paragraphs(self.ruleset.defaults | self.ruleset.options, self._two_draws)

    def table(self, game: Position, viewer: int | None) -> Block:
        return screen.table(self, game, viewer)

    def picture(self, game: Position, viewer: int) -> Array:
        from card_envs.games.poker.show.picture import paint

        return paint(self, game, viewer)

    def view(self, game: Position, viewers: Sequence[int]) -> dict[str, Any]:
        return view.table(game, viewers)

    def controls(self, game: Position) -> dict[str, Any]:
        return view.controls(game.state)

    def opening(self, game: Position) -> list[News]:
        return narration.forced_bets(self, game.state)

    def narrate(self, before: Position, move: int, after: Position) -> list[News]:
        return narration.move(self, before.state, move, after.state)

    def final_position(self, before: Position, move: int, after: Position) -> Position:
        if after.done:
            return after
        final = before.clone()
        final.state.is_match = False  # so that no new hand is dealt
        final.play(before.move_text(move))
        return final

    def outcome(self, final: Position) -> list[Text]:
        return narration.outcome(self, final.state)

    def result(self, final: Position) -> dict[str, Any]:
        places = narration.places(final.state)
        return {"places": places, "hand": int(final.state.hands_played)} if places else {}

    def summary(self, game: Position, results: Sequence[dict[str, Any]]) -> Block:
        state, hands = game.state, counted(game.state.hands_played, "hand")
        if not state.hands_played:
            return []
        if game.done and count(state.with_chips) == 1:
            verdict = Text.assemble(self.name(lowest(state.with_chips)), (f" won all the chips in {hands}.", "bold"))
        else:
            verdict = Text(f"Chips won and lost in {hands}{', which is the limit' if game.truncated else ''}:")
        out = {seat: (place, result["hand"]) for result in results for seat, place in result["places"].items()}
        ranking = sorted(range(state.players), key=lambda seat: (out.get(seat, (0, 0))[0], -game.returns[seat]))
        rows: list[list[Text | str]] = [[self.name(seat), screen.gain(int(game.returns[seat]))] for seat in ranking]
        if not out:
            return [verdict, *columns(rows, "<>")]
        for row, seat in zip(rows, ranking, strict=True):
            place, hand = out.get(seat, (int(count(state.with_chips) == 1), 0))
            row += [narration.ORDINALS[place - 1] if place else "still in", f"out in hand {hand:,}" if hand else ""]
        return [verdict, *columns(rows, "<><<")]

    def keys(self, game: Position) -> list[tuple[str, str]]:
        return keys.on_offer(game.state)

    def action_keys(self, game: Position) -> list[tuple[str, str]]:
        return keys.on_offer(game.state, only_actions=True)

    def all_keys(self) -> list[tuple[str, str]]:
        return keys.ALL

    def translate(self, game: Position, typed: str) -> str:
        return keys.translate(game.state, typed)

    def cautions(self, game: Position, move: str) -> list[Caution]:
        return keys.cautions(game.state, game.read(move)[0])

    def options_table(self, game: Position, advice: Advice, request: HintRequest) -> Block:
        if is_drawing(game.state):
            return hints.discards(self.look, game, advice, request)
        return super().options_table(game, advice, request)
