"""Leduc poker for the solver."""

from card_envs.games.leduc import rules
from card_envs.games.leduc.ruleset import Leduc
from card_envs.games.one_card.abstraction import OneCardAbstraction, kernels_for


class Abstraction(OneCardAbstraction):
    kernels = kernels_for(Leduc.kernels.rules, rules.ACTIONS, rules.CARDS)
    names, categories = rules.CARD_NAMES, tuple(card // rules.SUITS for card in range(rules.CARDS))
    strength = staticmethod(rules.strength)
