"""A caller's or an agent's actions, checked and made into the driver's orders."""

from collections.abc import Callable
from typing import Any

import numpy as np

from card_envs import checks
from card_envs.engine.driver import DEAL
from card_envs.engine.jit import Array, kernel


def as_array(who: str, actions: Any, convert: Callable[[Any], Any] = np.asarray) -> Any:
    try:
        return convert(actions)
    except (ValueError, TypeError):
        raise ValueError(f"{who} must be whole numbers, one for each game, not {checks.brief(actions)}") from None


def check_one_each(who: str, actions: Any, is_whole: bool, count: int) -> None:
    if actions.shape != (count,) or not is_whole:
        raise ValueError(
            f"{who} must be whole numbers of shape {(count,)}, not {actions.dtype} of shape {tuple(actions.shape)}"
        )


@kernel
def _make_orders(actions: Array, action_count: int, to_deal: Array | None) -> bool:
    """In place. Returns whether all the actions were in range."""
    in_range = True
    for row in range(len(actions)):
        in_range &= (actions[row] >= 0) & (actions[row] < action_count)
        if to_deal is not None:
            actions[row] = DEAL if to_deal[row] else actions[row]
    return in_range


def checked_actions(who: str, actions: Array, count: int, action_count: int, to_deal: Array | None = None) -> Array:
    """A copy, as orders."""
    check_one_each(who, actions, actions.dtype.kind in "iu", count)
    orders = actions.astype(np.int64)
    if not _make_orders(orders, action_count, to_deal):
        wrong = actions[(actions < 0) | (actions >= action_count)][0]
        raise ValueError(f"{who} must be from 0 to {action_count - 1}, not {wrong}")
    return orders
