"""Leduc poker for people."""

from card_envs.games.one_card.show import OneCardShow


class Show(OneCardShow):
    title = "Leduc poker"
    about = "Six cards, one of them public, and two rounds of bets."

    def rules(self) -> list[str]:
        return [
            "The deck is two jacks, two queens and two kings. Both players ante 1 chip and get one card, face down.",
            "There are two betting rounds, and one public card is turned up between them. The same player speaks first "
            "in both. You check or bet; facing a bet, you fold, call or raise. A bet or raise is 2 chips in the first "
            "round and 4 in the second, and a round allows one bet and one raise.",
            "At the showdown a card that pairs the public card wins, and otherwise the higher card. Equal ranks split "
            "the pot.",
        ]
