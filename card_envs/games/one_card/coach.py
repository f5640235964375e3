"""Both games for the coach. The solver judges every decision."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from card_envs._display.coach import Coach, Findings, Reasons
from card_envs._util.words import listed
from card_envs.games.one_card.rules import NO_CARD, to_call


class OneCardCoach(Coach):
    def solver_cards(self, game: Any) -> str:
        return game.ruleset.card_names[game.state.cards[game.seat]]

    def least_mistake(self, game: Any) -> float:
        return game.ruleset.bet_sizes[0] / 2

    def stake(self, game: Any) -> tuple[float, str]:
        return 1, "antes"

    def situation(self, game: Any) -> str:
        state, owed = game.state, to_call(game.state)
        public = f", public {game.ruleset.card_names[state.public]}" if state.public != NO_CARD else ""
        return f"{self.solver_cards(game)}{public}, pot {state.staked.sum()}" + (f", {owed} to call" if owed else "")

    def kind(self, game: Any) -> str:
        return "facing a bet" if to_call(game.state) else "betting"

    def fault(self, game: Any, played: Sequence[int], better: Sequence[int]) -> str:
        move, right = game.move_text(played[0]), game.move_text(better[0])
        if move in ("check", "call"):
            return "calling too much" if right == "fold" else "betting too seldom"
        return "folding too much" if move == "fold" else "betting too often"

    def explain(self, game: Any, findings: Findings) -> Reasons:
        state, spot, names = game.state, findings.spot, game.ruleset.card_names
        seen, ranks = (
            [names[card] for card in (state.cards[game.seat], state.public) if card != NO_CARD],
            Counter[str](),
        )
        for name, chance in zip(spot.classes, spot.assumed_range.tolist(), strict=True):
            ranks[name[0]] += chance * (name not in seen)
        total, why = sum(ranks.values()), []
        if total:
            held = listed(
                [f"{rank} {chance / total:.0%}" for rank, chance in ranks.most_common() if chance > total / 200]
            )
            why.append(f"Your rival holds {held}.")
        if owed := int(to_call(state)):
            pot = int(state.staked.sum()) + owed
            why.append(f"A call of {owed} for a pot of {pot} needs {owed / pot:.0%}.")
        return Reasons(why)
