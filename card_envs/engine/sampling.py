"""From a network's logits to actions. NumPy is slow along rows this short, and most of each row is masked out."""

import math

from card_envs.engine.driver import Array
from card_envs.engine.jit import kernel


@kernel
def choose_actions(logits: Array, masks: Array, luck: Array, sample: bool, actions: Array) -> None:
    """Write the likeliest legal action of each row or, with `sample`, the one that its `luck` in [0, 1) falls on."""
    for row in range(len(logits)):
        best, top = 0, -math.inf
        for action in range(logits.shape[1]):
            if masks[row, action] and logits[row, action] > top:
                best, top = action, logits[row, action]
        actions[row] = best
        if not sample:
            continue
        total = 0.0
        for action in range(logits.shape[1]):
            if masks[row, action]:
                total += math.exp(logits[row, action] - top)
        left = total * luck[row]
        for action in range(logits.shape[1]):
            if masks[row, action]:
                left -= math.exp(logits[row, action] - top)
                if left < 0:
                    actions[row] = action
                    break
