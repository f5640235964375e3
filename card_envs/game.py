"""One game with all its seats: for search, scripted deals, replays and the console."""

import random
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from card_envs import checks, games
from card_envs.engine import rng
from card_envs.engine.driver import CALLER, DEAL, NOBODY, PROCEED, REPORT, Array
from card_envs.engine.jit import Record
from card_envs.engine.ruleset import Ruleset
from card_envs.engine.state import LIVE, TRUNCATED

Move = str | int | np.integer[Any]


class Game:
    """A game in progress. It knows every card, so hand players only `text`, `observation` or `resample`."""

    __slots__ = ("_memory", "_slots", "ruleset")

    def __init__(self, ruleset: Ruleset, memory: bytes | bytearray) -> None:
        self.ruleset = ruleset
        self._memory = bytearray(memory)
        self._slots = np.ndarray(1, ruleset.slot, self._memory)

    @classmethod
    def from_slot(cls, ruleset: Ruleset, memory: bytes, order: int = PROCEED) -> "Game":
        """A copy of a table's game, with nobody in its seats."""
        game = cls(ruleset, memory)
        game._slots["takers"], game._slots["hero"] = CALLER, NOBODY
        game._run(order)
        return game

    @property
    def state(self) -> Record:
        """The record that the rules work on. Its fields are not part of the stable interface."""
        return self._slots["game"][0]

    @property
    def env_id(self) -> str:
        return self.ruleset.env_id

    @property
    def players(self) -> int:
        return self.ruleset.players

    @property
    def seed(self) -> int:
        """With the options and the setup, this fixes every card: `new_game` deals the same again."""
        return self._field("seed").item()

    @property
    def seat(self) -> int:
        """Whose turn it is. Once the game is done, who moved last."""
        return self._field("seat").item()

    @property
    def done(self) -> bool:
        return self._field("status").item() != LIVE

    @property
    def truncated(self) -> bool:
        """Whether a limit ended the game, not its rules."""
        return self._field("status").item() == TRUNCATED

    @property
    def returns(self) -> list[float]:
        """Each seat's total reward so far."""
        return self._field("returns").tolist()[0][: self.players]

    def is_out(self, seat: int) -> bool:
        """Whether the seat has gone bankrupt or been knocked out. The others may play on."""
        return bool(self._field("out").item() >> self._checked(seat) & 1)

    def action_mask(self) -> Array:
        """The legal actions of the seat whose turn it is. None is legal once the game is done."""
        mask = self._slots["mask"][0, : self.ruleset.action_count]
        return np.zeros_like(mask) if self.done else mask.copy()

    def observation(self, seat: int | None = None) -> Array:
        """What a seat sees; by default the one whose turn it is."""
        observations = np.zeros((1, self.ruleset.layout.size), np.float32)
        self.ruleset.kernels.look(self._slots, self.ruleset.tables, self._checked(seat), observations)
        return observations[0]

    def text(self, seat: int | None = None) -> str:
        """What a seat sees, in words."""
        return self.ruleset.describe(self.state, self._checked(seat))

    def move_text(self, move: int) -> str:
        """The words for an action number, as `play` reads them."""
        return self.ruleset.move_text(self.state, checks.whole("a move", move, 0, 2**31 - 1))

    def read(self, move: Move) -> list[int]:
        """The engine's moves for a legal `move`; a claim in SET is three. Otherwise a ValueError says what is wrong."""
        if self.done:
            raise ValueError("the game is over")
        if isinstance(move, str):
            return self.ruleset.parse(self.state, checks.text("a move", move))
        action = self.ruleset.checked_action(move)
        if not self._slots["mask"].item(action):
            words = self.move_text(action)
            try:
                self.ruleset.parse(self.state, words)
            except ValueError as reason:
                raise ValueError(f"action {action} is not legal: {reason}") from None
            raise ValueError(f"action {action} is masked out here; for {words!r} use a legal action or those words")
        return [action]

    def play(self, move: Move) -> None:
        """Make a move, as text or an action number. An illegal one raises ValueError and changes nothing."""
        for order in self.read(move):
            self._run(order)

    def clone(self) -> "Game":
        """A copy with the same cards and the same future."""
        return Game(self.ruleset, self._memory)

    def resample(self, seat: int, seed: int | None = None) -> "Game":
        """A copy in which all that `seat` can't see is dealt anew."""
        seat = self._checked(seat)
        shuffler = random.Random(rng.checked_seed(seed))
        copy = self.clone()
        self.ruleset.redeal(copy.state, seat, shuffler)
        copy._field("streams")[0] = [shuffler.getrandbits(64) for _ in range(rng.STREAM_COUNT)]
        copy._field("seed")[0] = copy._slots["last_move"][0] = 0  # the last move may tell which cards were thrown
        return copy

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, (self.ruleset, bytes(self._memory))

    def __repr__(self) -> str:
        return f"<Game {self.env_id}: {'done' if self.done else f'seat {self.seat} to move'}>"

    def _field(self, name: str) -> Array:
        return self._slots["game"][name]

    def _checked(self, seat: int | None) -> int:
        return self.seat if seat is None else checks.whole("seat", seat, 0, self.players - 1)

    def _run(self, order: int) -> None:
        ruleset = self.ruleset
        ruleset.kernels.run(
            self._slots, ruleset.tables, np.array([order], np.int64), *ruleset.no_outputs, np.empty(1, REPORT)
        )


class Step(NamedTuple):
    """What a table's watcher is told."""

    before: Game
    move: int
    after: Game


def steps_of(game: Game, move: Move) -> list[Step]:
    """`move` as the engine makes it, on copies of `game`."""
    steps = []
    for order in game.read(move):
        before, game = game, game.clone()
        game._run(order)
        steps.append(Step(before, order, game))
        if game.done:  # a limit on steps can fall inside a claim
            break
    return steps


def ends_deal(before: Game, after: Game) -> bool:
    """Whether the move between the two finished a hand or game. In a match, `after` is in the next one already."""
    return after.done or bool(before.state.streams[rng.DEALS] != after.state.streams[rng.DEALS])


def new_game(env_id: str, seed: int | None = None, *, setup: Mapping[str, Any] | None = None, **options: Any) -> Game:
    """Deal a game. It gets the cards that the environment gets from `reset(seed=seed, options=setup)`."""
    ruleset = games.load(env_id, **options)
    slots = ruleset.new_slots(1)
    slots["game"]["streams"][0, rng.EPISODES] = rng.checked_seed(seed)
    for name, value in ruleset.staged(setup).items():
        slots["game"][name] = value
    return Game.from_slot(ruleset, slots.tobytes(), DEAL)
