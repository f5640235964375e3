"""What the coach needs to know of a game, and how often an agent makes each move."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from card_envs._display.advice import Rival
from card_envs._util.probabilities import played_chances
from card_envs.engine.jit import Array

SELDOM = 0.005  # rounds to 0%
SURE = 3  # standard errors

Endings = Mapping[str, Array]
"""Fields of the states in which some deals ended."""


class Rating(NamedTuple):
    play: list[int]
    words: str
    chance: float
    value: float
    endings: Endings | None = None
    """None where the solver gave the value."""

    def error_against(self, other: "Rating") -> float:
        """The standard error of the difference in value."""
        if self.endings is None or other.endings is None:
            return 0.0
        gains = self.endings["value"] - other.endings["value"]
        return float(gains.std(ddof=1) / np.sqrt(len(gains)))

    def beats(self, other: "Rating", margin: float) -> bool:
        """By at least the margin, and beyond the noise."""
        gain = round(self.value - other.value, 9)
        return bool(gain >= margin and gain > SURE * self.error_against(other))


class Findings(NamedTuple):
    """What the coach has worked out, for a game to put into words."""

    ratings: list[Rating]
    advised: Rating
    played: Rating | None
    spot: Any
    """The solver's. None where the choices were played out, on `deals`."""
    deals: Any
    play_out: Callable[[Array, list[int], str], Endings]
    """(deals, a play, the spec of the agent that then takes every seat)."""


class Reasons(NamedTuple):
    why: Sequence[str] = ()
    rivals: Sequence[Rival] = ()
    clues: Sequence[str] = ()
    better: Rating | None = None
    """For a hint: a play that is worth more than the reference's, and not by exploiting it."""


class Coach:
    """A game's `Show` names its own subclass as `coach`.

    Its methods take a `Game`. A play is what a person does in one turn, as a list of the engine's moves.
    """

    reference: ClassVar[str] = ""
    """The spec of the agent that plays out each choice. By default, the game's baseline."""
    deals: ClassVar[int] = 1024
    """On how many a loss is measured."""
    ending_fields: ClassVar[tuple[str, ...]] = ()
    """The fields of the state that `explain` reads in `Endings`."""
    small_tables: ClassVar[Sequence[Mapping[str, Any]]] = ({},)
    """Options under which hints are quick, and which together need all the compiled code that a hint can."""

    def __init__(self, agent: Any) -> None:
        self.agent = agent

    # Plays.

    @staticmethod
    def is_mid_play(game: Any) -> bool:
        return False

    def words(self, game: Any, play: Sequence[int]) -> str:
        return game.move_text(play[0])

    def as_move(self, game: Any, play: Sequence[int]) -> str:
        """For `Game.play`."""
        return self.words(game, play)

    def effect(self, game: Any, play: Sequence[int]) -> Hashable:
        """Equal for plays that come to the same."""
        return self.words(game, play)

    def family(self, game: Any, play: Sequence[int]) -> Hashable:
        """Equal for plays that differ only in degree, as bets do."""
        return self.effect(game, play)

    def usual_plays(self, game: Any) -> list[tuple[list[int], float]]:
        """The agent's, each with its chance."""
        seen = game.observation(), game.action_mask()
        if hasattr(self.agent, "probabilities"):
            chances = dict(enumerate(played_chances(self.agent, *seen).tolist()))
        elif hasattr(self.agent, "choose"):
            return [(game.read(self.agent.choose(game.clone())), 1.0)]
        else:
            chances = {int(self.agent(*seen)): 1.0}
        plays = []
        for move in (move for move, chance in chances.items() if chance > SELDOM):
            after = game.clone()
            after.play(move)
            rests = self.usual_plays(after) if self.is_mid_play(after) else [([], 1.0)]
            plays += [([move, *rest], chances[move] * share) for rest, share in rests]
        return plays

    def choices(self, game: Any) -> list[list[int]]:
        """The plays that are worth comparing. The agent's always are."""
        return [play for play, _ in self.usual_plays(game)]

    # Values.

    def rivals(self, game: Any) -> list[int]:
        """The other seats that are still playing for this deal."""
        return [seat for seat in range(game.players) if seat != game.seat and not game.is_out(seat)]

    def possible_deals(self, game: Any, number: int, seed: int) -> Array:
        """States that the player to move can't tell from the real one, each as often as it is likely."""
        seeds = np.random.default_rng(seed).integers(2**63, size=number).tolist()
        memory = b"".join(game.resample(game.seat, each).state.tobytes() for each in seeds)
        return np.frombuffer(bytearray(memory), game.state.dtype)

    def deals_against(self, game: Any, agents: Sequence[Any], number: int, seed: int) -> Array:
        """The same, given that these agents have made each seat's moves."""
        return self.possible_deals(game, number, seed)

    def solver_cards(self, game: Any) -> str | None:
        """The cards of the player to move, where `card_envs.solve` can judge the decision."""
        return None

    def solver_choices(self, game: Any, spot: Any) -> list[list[int]]:
        return [game.read(move) for move in spot.moves]

    def solver_value(self, game: Any, spot: Any, play: Sequence[int]) -> float:
        return spot.value_of(self.solver_cards(game), self.as_move(game, play))

    def least_mistake(self, game: Any) -> float:
        """A smaller loss is no mistake, however surely it is measured."""
        return 0

    def stake(self, game: Any) -> tuple[float, str]:
        """The unit in which losses at different tables are added up, and its name in the plural."""
        return 1, game.ruleset.reward_unit

    # Words.

    def situation(self, game: Any) -> str:
        """A few words that recall the decision."""
        return ""

    def kind(self, game: Any) -> str:
        """Of decision. A review adds up the losses of each."""
        return "any move"

    def fault(self, game: Any, played: Sequence[int], better: Sequence[int]) -> str:
        """What a mistake is a case of, such as "folding too much"."""
        return ""

    def note(self, game: Any, play: Sequence[int]) -> str:
        """A few words to stand beside an option."""
        return ""

    def explain(self, game: Any, findings: Findings) -> Reasons:
        return Reasons()

    def is_routine(self, game: Any) -> bool:
        """Whether the decision is too plain for a drill."""
        return False

    @staticmethod
    def style_in_words(summary: dict[str, Any]) -> str:
        """A sentence from what the game's `Statistics` tell of the player."""
        return ""
