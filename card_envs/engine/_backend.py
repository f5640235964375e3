"""What a table asks of whatever owns its games' memory and runs the rules on it."""

import functools
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from card_envs._util.limits import MAX_SEATS
from card_envs.engine._network import Networks
from card_envs.engine._orders import as_array, checked_actions
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset


class Backend(ABC):
    """Its own arrays are NumPy's, or tensors on a GPU. The caller's are those of `xp`, on `device`."""

    xp: Any = np
    device: Any = None
    is_gpu = False
    stop: threading.Event | None = None

    slots: Any
    reports: Any

    def __init__(self, ruleset: Ruleset, size: int) -> None:
        self.ruleset, self.size = ruleset, size
        self.networks: Sequence[Networks] = ()

    def given(self, array: Any) -> Any:
        """The caller's array as one of its own, in the same memory if possible."""
        return np.asarray(array)

    def returned(self, array: Any) -> Any:
        """One of its own arrays as the caller's, in the same memory."""
        return array

    def copied(self, array: Any) -> Any:
        """The same, in fresh memory."""
        return array.copy()

    def on_host(self, array: Any) -> Array:
        return array

    def column(self, name: str) -> Any:
        """A field of the games' states, with a row for each game."""
        return self.slots["game"][name]

    def seat(self, takers: Array, efforts: Array, heroes: Any, networks: Sequence[Networks], known: Array) -> None:
        """The effort of a NETWORK is the number of its first layer, when all `networks` are joined.

        `known` has the taker and the effort of every agent, those in a pool that are yet to be drawn included.
        """
        empty_seats = (0, 0), (0, MAX_SEATS - takers.shape[1])
        self.slots["takers"], self.slots["efforts"] = np.pad(takers, empty_seats), np.pad(efforts, empty_seats)
        self.slots["hero"], self.networks = heroes, networks
        vars(self).pop("run", None)

    def load(self, states: Array) -> None:
        self.slots["game"], self.slots["mask"], self.slots["opening"], self.slots["asked"] = states, 1, False, 0

    def keep_journals(self) -> None:  # noqa: B027
        """Keep the moves of each deal, if this back end can."""

    def journal(self, row: int) -> tuple[bytes, list[int]] | None:
        """A game's slot as it was dealt, and the moves since, if they are kept."""
        return None

    def save_full_journals(self) -> None:  # noqa: B027
        """Call it before pending games go on."""

    def orders_from(self, actions: Any, to_deal: Any) -> Any:
        to_deal = None if to_deal is None else self.given(to_deal)
        actions = as_array("actions", actions, self.given)
        orders = checked_actions("actions", actions, self.size, self.ruleset.action_count, to_deal)
        return self.returned(orders)

    def restricted(self, name: str, observations: Any, masks: Any) -> Any:
        return self.ruleset.restrictions[name](observations, masks)

    @abstractmethod
    def slot(self, row: int) -> bytes: ...

    @abstractmethod
    def write(self, fields: Mapping[str, Any], rows: Any = slice(None)) -> None:
        """Set fields of the games' states, in a slice of the rows or in those that an array marks."""

    @abstractmethod
    def new_outputs(self) -> tuple[Any, Any]: ...

    @abstractmethod
    def look(self, seat: int) -> Any: ...

    @abstractmethod
    def _prepare(self) -> Callable[..., int]: ...

    @functools.cached_property
    def run(self) -> Callable[..., int]:
        """(orders, observations, masks): `step_one` in every game. Returns how many are pending."""
        return self._prepare()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "run"}
