"""What a game offers to the rest of the library."""

import functools
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from card_envs import checks
from card_envs.engine._policies import PolicyRules, compile_policies
from card_envs.engine.driver import CALLER, NOBODY, RANDOM_BOT, REPORT, Bot, Kernels, journal_dtype
from card_envs.engine.inputs import Encoder, Restriction, translate_rows
from card_envs.engine.jit import Array, Record
from card_envs.engine.layout import Layout

_NO_TABLES = np.zeros(1, np.dtype([("unused", np.int8)]))


class Note(NamedTuple):
    """One move, as one seat saw it."""

    seat: int
    """Who moved; NOBODY for the deal itself."""
    move: str
    view: str
    """The `view` that followed."""


def lower_case(options: dict[str, Any]) -> dict[str, Any]:
    """For a `check` that takes words however people type them."""
    return {name: value.strip().lower() if isinstance(value, str) else value for name, value in options.items()}


class ParsedMove(int):
    """An order that has been checked already. An environment takes it even if it is outside the action space."""


class Ruleset(ABC):
    """A game with its options settled. It never changes, so games and tables share it.

    Methods that take a `state` get the game's record, and only `redeal` writes to it.
    """

    defaults: ClassVar[dict[str, Any]]
    training_aids: ClassVar[tuple[str, ...]] = ()
    """Options that change the rewards to help a learner. Evaluation refuses them."""
    observation_options: ClassVar[tuple[str, ...]] = ()
    """Options that change what an observation means. A policy file records them."""
    setup_keys: ClassVar[tuple[str, ...]]

    kernels: ClassVar[Kernels]
    slot: ClassVar[np.dtype[Any]]

    bots: ClassVar[dict[str, int]]
    bots_with_effort: ClassVar[dict[str, int]] = {}
    """Bots whose spec may end in `:N`, with the largest N."""
    baseline: ClassVar[str]
    """The default opponent, and the agent to compare with."""
    hidden_information: ClassVar[bool] = False
    """Whether seats know different things. Good policies then mix their moves."""
    restrictions: ClassVar[dict[str, Callable[[Array, Array], Array]]] = {}
    """Ways for a policy to narrow its masks: (observations, masks) -> masks. Files name them, so none may change."""
    encoders: ClassVar[dict[str, Encoder]] = {}
    """Features that a policy may read in place of the observation. Files name these too."""
    translations: ClassVar[dict[tuple[str, Any], Callable[[Record, Array], None]]] = {}
    """By observation option and value: a rule (tables, observation) that rewrites an observation to suit."""
    reward_unit: ClassVar[str]
    reliable_episodes: ClassVar[int] = 100
    """With fewer, an evaluation warns that it may have missed a rare, large result."""

    def __init__(self, env_id: str, options: Mapping[str, Any]) -> None:
        self.env_id = env_id
        self.options = self.check(self.defaults | checks.known_keys("option", options, self.defaults))
        self.players: int = self.options.get("players", 1)

    @abstractmethod
    def check(self, options: dict[str, Any]) -> dict[str, Any]:
        """The options as plain JSON values, or a ValueError."""

    @property
    @abstractmethod
    def action_count(self) -> int: ...

    @property
    @abstractmethod
    def layout(self) -> Layout:
        """The observation. All its values lie between 0 and 1."""

    @property
    @abstractmethod
    def observation_version(self) -> str:
        """Names the meaning of observations and actions. A policy fits every game with the same one."""

    @property
    def tables(self) -> Array:
        """One record of look-up tables, handed to the rules."""
        return _NO_TABLES

    @abstractmethod
    def option_fields(self) -> dict[str, Any]:
        """The fields of the state that hold the options."""

    @abstractmethod
    def setup_fields(self, setup: dict[str, Any]) -> dict[str, Any]:
        """The fields of the state that make the next episode start as `setup` says."""

    @abstractmethod
    def parse(self, state: Record, text: str) -> list[int]:
        """The moves that `text` stands for, or a ValueError that says why they aren't legal."""

    @abstractmethod
    def move_text(self, state: Record, move: int) -> str:
        """What `parse` reads as `move`. For an action that isn't legal, the nearest words."""

    @abstractmethod
    def describe(self, state: Record, seat: int) -> str:
        """What `seat` may see, in ASCII."""

    @abstractmethod
    def redeal(self, state: Record, seat: int, shuffler: random.Random) -> None:
        """Deal anew what `seat` can't see, without looking at it. The caller replaces the random streams."""

    def public_text(self, state: Record, move: int) -> str | None:
        """The move as the other seats see it, where `move_text` would tell them too much."""
        return None

    def view(self, state: Record, seat: int) -> str:
        """What `seat` must remember of this moment for perfect recall.

        It may leave out whatever the moves of the deal and a later `describe` will tell.
        """
        return self.describe(state, seat)

    def imagine_notes(self, state: Record, seat: int, public: list[Note], shuffler: random.Random) -> list[Note]:
        """Make up the secrets of `seat` in its notes, to fit a state that was dealt anew. By default it has none."""
        return public

    def describe_moves(self, state: Record, actions: list[int]) -> list[str]:
        """The legal moves, for a prompt."""
        return [self.move_text(state, action) for action in actions]

    def shown(self, state: Record) -> dict[int, str]:
        """By seat, the hidden cards that the end of the last deal revealed."""
        return {}

    def bot_chances(self, bot: Bot, observations: Array) -> Array | None:
        """The chance of each action, for a bot that knows them. Otherwise they are estimated by asking it."""
        return None

    @property
    def trained_suffix(self) -> str:
        """Added to the name of a shipped policy, where these options have one of their own."""
        return ""

    def translate(self, observations: Array, options: Mapping[str, Any]) -> Array:
        """This game's observations as they would be with other `observation_options`."""
        for change in self.changes_to(options):
            if change in list(self.translations):
                observations = observations.astype(np.float32, order="C")
                translate_rows(self.translations[change])(self.tables, observations)
        return observations

    # What the library builds on the members above. A game overrides none of it.

    @property
    def policy_options(self) -> dict[str, Any]:
        """The values of the `observation_options`, as a policy file records them."""
        return {name: self.options[name] for name in self.observation_options}

    def changes_to(self, options: Mapping[str, Any]) -> list[tuple[str, Any]]:
        return [(name, options[name]) for name in self.observation_options if options[name] != self.options[name]]

    @functools.cached_property
    def policy_rules(self) -> PolicyRules:
        return compile_policies(self.kernels.rules, *(tuple(kind.values()) for kind in self.input_rules().values()))

    def input_rules(self) -> dict[str, dict[Any, Callable[..., Any]]]:
        """The rules that may stand in front of a compiled network, which knows each by its place among its kind."""
        compiled = {name: each.narrow for name, each in self.restrictions.items() if isinstance(each, Restriction)}
        encoders = {name: each.encode for name, each in self.encoders.items()}
        return {"restriction": compiled, "encoder": encoders, "translation": self.translations}

    def staged(self, setup: Mapping[str, Any] | None) -> dict[str, Any]:
        return {} if setup is None else self.setup_fields(checks.known_keys("setup key", setup, self.setup_keys))

    def find_bot(self, spec: str) -> Bot | None:
        name, colon, effort = spec.partition(":")
        if spec == "random":
            return Bot(RANDOM_BOT)
        if spec in self.bots:
            return Bot(self.bots[spec])
        if colon and name in self.bots_with_effort:
            number = int(effort) if effort.isascii() and effort.isdigit() and len(effort) < 20 else effort
            return Bot(self.bots[name], checks.whole(f"the N of {name}:N", number, 1, self.bots_with_effort[name]))
        return None

    def checked_action(self, action: Any) -> int:
        if isinstance(action, ParsedMove):
            return action
        if getattr(action, "ndim", None) == 0:  # an array or a tensor
            action = action.item()
        return checks.whole("an action", action, 0, self.action_count - 1)

    def settled_fields(self) -> dict[str, Any]:
        return {"players": self.players, **self.option_fields()}

    def new_slots(self, count: int) -> Array:
        """Slots that hold the options and nothing else."""
        slot = np.zeros(1, self.slot)
        for name, value in self.settled_fields().items():
            slot["game"][name] = value
        return np.tile(slot.view(np.uint8), count).view(self.slot)  # as bytes: NumPy copies records field by field

    @functools.cached_property
    def no_outputs(self) -> tuple[Array, Array]:
        """Observations and masks without rows, for a run of the kernel that needs neither."""
        return np.empty((0, self.layout.size), np.float32), np.empty((0, self.action_count), np.int8)

    def run_one(self, slots: Array, order: int) -> None:
        """Carry out an order in a game by itself."""
        self.kernels.run(slots, *self._unreported, np.array([order], np.int64), *self.no_outputs)

    def unseat(self, slots: Array, order: int) -> None:
        """Take the players of a table away from a game, and carry out the order."""
        slots["takers"], slots["hero"], slots["burst"] = CALLER, NOBODY, 0
        self.run_one(slots, order)

    @functools.cached_property
    def _unreported(self) -> tuple[Array, Array, Array]:
        return np.empty(0, journal_dtype(self.slot)), np.empty(1, REPORT), self.tables

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.env_id, self.options)
