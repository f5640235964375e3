"""Kuhn poker, as the rest of the library sees it."""

from pathlib import Path
from typing import ClassVar

from card_envs.engine.driver import Rules, compile_rules, slot_dtype
from card_envs.games.kuhn import rules
from card_envs.games.one_card.rules import STATE
from card_envs.games.one_card.ruleset import OneCardPoker

_RULES = Rules(
    begin=rules.begin,
    play=rules.play,
    write_mask=rules.write_mask,
    passive_move=rules.passive_move,
    observe=rules.observe,
    bot_at_table=rules.bot_at_table,
    bot_from_observation=rules.bot_from_observation,
    idle_action=rules.PASS,
)


class Kuhn(OneCardPoker):
    kernels = compile_rules(_RULES)
    slot = slot_dtype(STATE, rules.ACTIONS)
    action_count = rules.ACTIONS
    layout = rules.LAYOUT
    observation_version = "kuhn-1"

    card_names = rules.CARD_NAMES
    bet_sizes = (rules.BET_SIZE,)
    words = ("check", "bet"), ("fold", "call")
    other_words: ClassVar = {"pass": rules.PASS, "bet": rules.BET}  # the names of the two actions in the literature
    equilibrium_file = Path(__file__).with_name("equilibrium.npy")
    situation_of = staticmethod(rules.situation_of)
