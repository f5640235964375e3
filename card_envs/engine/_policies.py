"""The forward pass joined to one game's rules: a policy's turn inside `step_one`, and its chances for a batch."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from card_envs.engine._network import (
    CHANCES,
    INPUTS,
    LEGAL,
    NONE,
    list_legal,
    pick_action,
    run_hidden_layers,
    run_last_layer,
    scale,
    slice_start,
)
from card_envs.engine.driver import Rules, compile_step, copy_row
from card_envs.engine.jit import Array, Record, kernel, rule

Rule = Callable[..., Any]


@rule
def copy_observation(observation: Array, features: Array) -> int:
    copy_row(observation, features, len(observation))
    return 0


@rule
def do_nothing(a: Any, b: Any) -> None:
    pass


def by_number(rules: Sequence[Rule], otherwise: Rule) -> Rule:
    """A rule (number, a, b) that calls that one of `rules`. Compiled code can't index a list of functions."""
    if not rules:
        return rule(lambda number, a, b: otherwise(a, b))
    first, rest = rules[0], by_number(rules[1:], otherwise)
    return rule(lambda number, a, b: first(a, b) if number == 0 else rest(number - 1, a, b))


class PolicyRules(NamedTuple):
    step_one: Callable[..., bool]
    run: Callable[..., int]
    """As in `Kernels`. Their `networks` are the layers, the weights and working memory."""
    write_chances: Callable[..., bool]
    """A kernel (observations, masks, layers, weights, work, chances of zeros); False if a logit overflowed."""


@functools.cache
def compile_policies(
    rules: Rules, restrictions: tuple[Rule, ...], encoders: tuple[Rule, ...], translations: tuple[Rule, ...]
) -> PolicyRules:
    restrict, translate = by_number(restrictions, do_nothing), by_number(translations, do_nothing)
    encode = by_number(encoders, copy_observation)

    @rule
    def read(network: Record, weights: Array, observation: Array, inputs: Array) -> int:
        for index in range(network.inputs):
            inputs[index] = 0
        variant = encode(np.int64(network.encoder), observation, inputs)
        scale(network, weights, inputs)
        return min(max(variant, 0), network.variants - 1)  # a caller's observation may be anything

    @rule
    def ask_network(networks: Any, first: int, tables: Record, observation: Array, mask: Array, uniform: float) -> int:
        """The action, or NONE if a logit overflowed. It may rewrite the observation and the mask."""
        layers, weights, work = networks
        first = np.int64(first)  # type: ignore[assignment]
        network = layers[first]
        translate(np.int64(network.translation), tables, observation)
        restrict(np.int64(network.restriction), observation, mask)
        count = list_legal(mask, work)
        if count > 1:
            variant = read(network, weights, observation, work[INPUTS])
            run_hidden_layers(layers, first, weights, variant, work)
            if not run_last_layer(layers, first, weights, variant, count, work):
                return NONE
        return int(work[LEGAL][pick_action(work[CHANCES][:count], network.sample, uniform)])

    def write_chances(
        observations: Array, masks: Array, layers: Array, weights: Array, work: Array, chances: Array
    ) -> bool:
        first: Any = np.int64(0)  # as in `ask_network`, so that the rules are compiled once
        earlier_variant = NONE
        network, inputs, earlier_inputs = layers[0], work[INPUTS], work[-1]
        for row in range(len(observations)):
            mask = masks[row]
            restrict(np.int64(network.restriction), observations[row], mask)
            count = list_legal(mask, work)
            if count > 1:
                variant = read(network, weights, observations[row], inputs)
                # A search asks about many hands in one spot, and those may differ only in the last layer's slice.
                changed = earlier_variant == NONE
                for index in range(network.inputs):
                    changed |= inputs[index] != earlier_inputs[index]
                    earlier_inputs[index] = inputs[index]
                for number in range(0 if changed else network.depth - 1):
                    layer = layers[number]
                    changed |= slice_start(layer, network, variant) != slice_start(layer, network, earlier_variant)
                earlier_variant = variant
                if changed:
                    run_hidden_layers(layers, first, weights, variant, work)
                if not run_last_layer(layers, first, weights, variant, count, work):
                    return False
            for index in range(count):
                chances[row, int(work[LEGAL, index])] = work[CHANCES, index]
        return True

    return PolicyRules(*compile_step(rules, ask_network), kernel(write_chances, about=rules.play, at_once=True))
