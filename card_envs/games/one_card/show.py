"""Both games for people, in plain text."""

from rich.text import Text

from card_envs._display.drawing import Block, heading
from card_envs._display.presentation import News, Position, Presentation
from card_envs._util.words import counted
from card_envs.games.one_card.coach import OneCardCoach
from card_envs.games.one_card.rules import NO_CARD, NOBODY, to_call
from card_envs.games.one_card.ruleset import OneCardPoker

KEYS = {"fold": "f", "check": "c", "call": "c", "bet": "r", "raise": "r"}  # as in five-card draw


class OneCardShow(Presentation):
    ruleset: OneCardPoker
    coach = OneCardCoach
    deal_word = "hand"

    def table(self, game: Position, viewer: int | None) -> Block:
        state, names, shown = game.state, self.ruleset.card_names, self.ruleset.shown(game.state)
        lines = [heading(self.look, [self.title, f"pot {state.staked.sum()}"])]
        for seat in range(2):
            card = names[state.cards[seat]] if seat == viewer or shown else "hidden"
            fate = ", folded" * int(seat == state.folded)
            lines.append(Text.assemble(self.name(seat), f": card {card}, staked {state.staked[seat]}{fate}"))
        return lines + [Text(f"Public card: {names[state.public]}")] * int(state.public != NO_CARD)

    def opening(self, game: Position) -> list[News]:
        return [News("Deal", Text("Each player antes 1 and gets one card."))]

    def narrate(self, before: Position, move: int, after: Position) -> list[News]:
        seat, state = before.seat, before.state
        size = self.ruleset.bet_sizes[state.betting_round]
        told = {"fold": "folded", "check": "checked", "call": f"called {to_call(state)}", "bet": f"bet {size}"}
        words = told.get(before.move_text(move), f"raised to {size * (state.raises + 1)}")
        topic = f"Round {state.betting_round + 1}" if self.ruleset.bet_sizes[1:] else "Bets"
        news = [News(topic, Text.assemble(self.name(seat), f" {words}."))]
        if (public := after.state.public) != state.public:
            news.append(News("Round 2", Text(f"The public card is {self.ruleset.card_names[public]}.")))
        shown = self.ruleset.shown(after.state).items()
        return news + [News("Showdown", Text.assemble(self.name(owner), f" showed {card}.")) for owner, card in shown]

    def outcome(self, final: Position) -> list[Text]:
        if not (won := int(final.returns[0])):
            return [Text("The cards are of one rank, so the pot is split.", "bold")]
        winner, state, names = int(won < 0), final.state, self.ruleset.card_names
        reason = " with the higher card"
        if state.folded != NOBODY:
            reason = f", as {self.names[state.folded]} folded"
        elif state.public != NO_CARD and names[state.public][0] == names[state.cards[winner]][0]:
            reason = " with a pair"
        return [Text(f"{self.names[winner]} won {counted(abs(won), 'chip')}{reason}.", "bold")]

    def keys(self, game: Position) -> list[tuple[str, str]]:
        return [(KEYS[move], move) for move in map(game.move_text, game.action_mask().nonzero()[0].tolist())]

    def all_keys(self) -> list[tuple[str, str]]:
        return [("f, fold", "give up the hand"), ("c, check, call", "stay in"), ("r, bet, raise", "bet or raise")]

    def translate(self, game: Position, typed: str) -> str:
        facing = bool(to_call(game.state))
        words = {"f": "fold", "c": "call" if facing else "check", "r": "raise" if facing else "bet"}
        return words.get(typed.lower(), typed)
