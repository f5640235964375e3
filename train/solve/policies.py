"""From the four phases' networks to a policy, and from a policy to networks that can go on learning."""

from typing import Any

import numpy as np

from card_envs.games.poker.abstraction import classes
from card_envs.games.poker.cards import DISCARD_SIZES
from card_envs.games.poker.ranges.drawing import CLASSES
from card_envs.games.poker.state import ACTIONS, FOLD, LAST_BETS, SETTLED, is_draw
from card_envs.policy import Layer, Policy
from train.solve.network import Weights
from train.solve.turns import CHOICES, COUNTED_DRAWS, ENCODER, RESTRICTION, View

UNTRIED = -4  # the logit of a draw that an earlier restriction forbade, beside that of the largest that it allowed


def as_policy(view: View, networks: list[Weights], settings: dict[str, Any]) -> Policy:
    """The hidden layers are sliced by phase, and the last by phase and class."""
    stacked = [np.stack(layer) for layer in zip(*networks, strict=True)]
    layers = [Layer(layer[:, :-1].swapaxes(1, 2), layer[:, -1]) for layer in stacked]
    by_choice = (part.reshape(SETTLED, CHOICES, CLASSES, *part.shape[2:]) for part in layers[-1])
    choices = [*DISCARD_SIZES, *range(CHOICES)]  # of the actions
    layers[-1] = Layer(*(np.concatenate(part[:, choices].swapaxes(1, 2)) for part in by_choice))
    return Policy.of(view.ruleset, layers, "relu", True, restriction=RESTRICTION, encoder=ENCODER, settings=settings)


def networks_of(view: View, policy: Policy) -> list[Weights]:
    """Of a policy that this command wrote, in any release."""
    slices = [layer.bias.shape[:-1] for layer in policy.layers]
    is_ours = slices == [*[(SETTLED,)] * (len(slices) - 1), (SETTLED * CLASSES,)] and len(slices) > 1
    if not is_ours or policy.encoder not in classes.ENCODERS or policy.activation != "relu" or policy.scaling:
        raise ValueError("a run can start only from a policy that python -m train.solve made")
    policy.check_fits(view.ruleset)
    *hidden, last = (np.concatenate([layer.weight, layer.bias[..., None]], axis=2) for layer in policy.layers)
    networks = []
    for phase, outputs in enumerate(last.reshape(SETTLED, CLASSES, ACTIONS, -1)):
        by_choice = outputs[:, COUNTED_DRAWS] if is_draw(phase) else outputs[:, FOLD:]
        networks.append([*(layer[phase].T.copy() for layer in hidden), by_choice.T.reshape(-1, CHOICES * CLASSES)])
    return networks if policy.encoder == ENCODER else upgraded(view, networks)


def upgraded(view: View, networks: list[Weights]) -> list[Weights]:
    """Networks for the encoder "ranges". They ignore new features, and a new class plays like its hands' old ones."""
    old, new, shares = classes.read_by("ranges"), view.model.classes.groups, view.model.classes.shares
    most, choices, results = view.most_drawn("ranges", "sound"), np.arange(CHOICES)[:, None], []
    for phase, (first, *middle, last) in enumerate(networks):
        stage, outputs = int(phase == LAST_BETS), last.reshape(-1, CHOICES, CLASSES)
        if is_draw(phase):
            outputs = outputs[:, np.minimum(choices, most), np.arange(CLASSES)]
            outputs[-1] += UNTRIED * (choices > most)
        np.add.at(overlaps := np.zeros((CLASSES, CLASSES)), (old[stage], new[stage]), shares[stage])
        outputs = (outputs @ (overlaps / overlaps.sum(axis=0))).reshape(last.shape).astype(np.float32)
        results.append([np.insert(first, [-1] * (view.encoder.size + 1 - len(first)), 0, axis=0), *middle, outputs])
    return results
