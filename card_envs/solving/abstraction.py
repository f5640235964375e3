"""What a game tells the solver: its classes of hand, its menus of moves, and the words for both."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from card_envs import checks
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset
from card_envs.solving.model import Model, Partition
from card_envs.solving.solution import Solution
from card_envs.solving.tree import END, Kernels, Position


class Budget(NamedTuple):
    """A solve stops at whichever it meets first."""

    accuracy: float
    """Exploitability, as a share of the pot."""
    effort: int
    """Nodes times iterations."""
    iterations: int = 3000
    further_streets: int = 0
    """After the first, how many are kept and played as this solve has them."""


class Abstraction(ABC):
    """A game that can be solved has a subclass of this name in its module `abstraction`.

    A hand is a number that the game's `hold` understands, and a `game` is a `Game`.
    """

    kernels: ClassVar[Kernels]
    names: ClassVar[Sequence[str]]
    """Of the classes in which solutions are shown."""
    categories: ClassVar[Sequence[int]]
    """For each of those, the rank of what it has made so far."""
    is_exact: ClassVar[bool] = False
    """Whether the model is the game itself, and small enough to be searched whole."""
    blind: float
    """The unit of `mbb`."""

    named: Partition
    model: Model
    """The solver's."""
    fine: Model
    """The same over the fine classes, for judging agents."""
    typical: Array
    """A hand of each fine class, by stage."""
    stand_ins: Array
    """By stage, the fine class to ask about in place of each, where fewer questions have to do."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.ruleset,)

    # The table.

    @abstractmethod
    def setups(self) -> list[dict[str, Any]]:
        """Those that a measure has to average over. In the first, seat 0 has the button or speaks first."""

    @abstractmethod
    def rewound(self, game: Any) -> Array:
        """An array of one state: the deal of the game's hand, in which nothing is left of the real cards."""

    @abstractmethod
    def leader(self, opening: Position) -> int:
        """The seat from which the others are counted."""

    @abstractmethod
    def key(self, opening: Position) -> Hashable:
        """Equal for deals that have the same solution when seats are counted from the leader."""

    def pot(self, position: Position) -> int:
        return int(-position.node["fold"].sum())

    def stacks(self, position: Position) -> list[int] | None:
        return None

    @abstractmethod
    def menu(self, position: Position, sizes: Sequence[float] | None) -> Array:
        """The moves of a solve that starts here."""

    @abstractmethod
    def budget(self, position: Position) -> Budget: ...

    def shipped(self, opening: Position) -> Solution | None:
        """A first solve that was made beforehand, with more time than a player would wait."""
        return None

    @abstractmethod
    def full_menu(self, sizes: Sequence[float] | None) -> Array:
        """The moves of a best response, which has no later solves to count on. By default it has many sizes."""

    # Moves.

    @abstractmethod
    def read(self, position: Position, text: str) -> int:
        """The public move, or a ValueError that says why there is none."""

    @abstractmethod
    def words(self, position: Position, move: int) -> str: ...

    @abstractmethod
    def legal(self, position: Position) -> list[str]:
        """In words, for someone who doesn't know the cards."""

    def line_of(self, game: Any) -> list[str]:
        return [words for _, words in game.history()]

    def nearest(self, position: Position, move: int, moves: Sequence[int]) -> int | None:
        """The one of `moves` that a move which isn't among them is most like."""
        return None

    # Cards.

    @abstractmethod
    def parse_hand(self, position: Position, cards: Any) -> int: ...

    @abstractmethod
    def cards_of(self, game: Any) -> str:
        """Of the seat to move."""

    @abstractmethod
    def fine_class(self, stage: int, hand: int) -> int: ...

    def stages(self, states: Array, seats: Any) -> Array:
        """The stage of a seat's hand in each state."""
        return np.zeros(len(states), int)

    def can_hold(self, states: Array) -> Array:
        """Whether each fine class is possible for the seat to move in each state."""
        return np.ones((len(states), self.fine.width), bool)

    def stand_ins_of(self, encoder: str | None) -> Array | None:
        """For an encoder that reads only a hand's class: stand-ins that it can't tell from the hands themselves."""
        return None

    def named_move(self, move: int, hand: int) -> str | None:
        """The words of a player who makes a public move with this hand, if they tell more than the public ones."""
        return None

    def outcomes(self, position: Position, text: str, hand: int) -> Array:
        """The chance of each fine class after the mover makes a move with this hand."""
        return np.arange(self.fine.width) == self.fine_class(self.stage(position, position.seat), hand)

    def drawing_like(self, opening: Position, ask: Callable[[Position], Array]) -> Model:
        """`fine` for an agent. `ask` gives its chance of each action with each typical hand."""
        return self.fine

    # What is built on the members above.

    def stage(self, position: Position, seat: int) -> int:
        return int(self.stages(position.states, seat)[0])

    def holding(self, states: Array, picks: Array, hands: Array) -> tuple[Array, Array, Array]:
        """Give each hand to the mover of its pick of the states. Returns copies of those, observations and masks."""
        ruleset, states = self.ruleset, states.take(np.arange(len(states)))
        observations = np.empty((len(picks), ruleset.layout.size), np.float32)
        masks = np.empty((len(picks), ruleset.action_count), np.int8)
        self.kernels.look(states, picks, hands, ruleset.tables, observations, masks)
        return states, observations, masks

    def opening(self, game: Any) -> Position:
        return Position(self, self.rewound(game))

    def position_of(self, game: Any) -> Position:
        return self.follow(self.opening(game), self.line_of(game))

    def follow(self, position: Position, line: Sequence[str]) -> Position:
        for words in line:
            text = checks.text("a move", words)
            try:
                if position.seat == END:
                    raise ValueError("the hand is over")
                position = position.after(self.read(position, text))
            except ValueError as error:
                legal = "" if position.seat == END else f". Legal here: {', '.join(self.legal(position))}"
                raise ValueError(f"{checks.brief(text)} is illegal {self.where(position)}: {error}{legal}") from None
        return position

    def told(self, position: Position) -> list[tuple[int, str]]:
        """Who made each move of the line, and its words."""
        return [(step.parent.seat, self.words(step.parent, step.move)) for step in position.path if step.parent]

    def where(self, position: Position) -> str:
        line = ", ".join(words for _, words in self.told(position))
        return f"after {line!r}" if line else "at the start of the hand"
