"""Kuhn poker for the solver."""

from card_envs.games.kuhn import rules
from card_envs.games.kuhn.ruleset import Kuhn
from card_envs.games.one_card.abstraction import OneCardAbstraction, kernels_for


class Abstraction(OneCardAbstraction):
    kernels = kernels_for(Kuhn.kernels.rules, rules.ACTIONS, rules.CARDS)
    names, categories = rules.CARD_NAMES, range(rules.CARDS)
