"""Kuhn poker for people."""

from card_envs.games.one_card.show import OneCardShow


class Show(OneCardShow):
    title = "Kuhn poker"
    about = "The smallest poker: three cards, and one bet."

    def rules(self) -> list[str]:
        return [
            "The deck is a jack, a queen and a king. Both players ante 1 chip and get one card, face down.",
            "In turn, you check or bet 1 chip. Facing a bet, you call or fold; there are no raises.",
            "After two checks or a call, the higher card wins the pot.",
        ]
