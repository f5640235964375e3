"""One game with all its seats: for search, scripted deals, replays and the console."""

import base64
import html
import io
import random
from collections.abc import Mapping
from itertools import pairwise
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from card_envs import checks, games
from card_envs._history import Notes, Past
from card_envs.engine import rng
from card_envs.engine.driver import DEAL, PROCEED
from card_envs.engine.jit import Array, Record
from card_envs.engine.ruleset import Note, Ruleset
from card_envs.engine.state import LIVE, TRUNCATED, state_dtype

__all__ = ["Game", "Move", "Step", "ends_deal", "new_game", "steps_of"]

Move = str | int | np.integer[Any]

# By name, because the display is built on this module.
_PICTURE, _RULES = "card_envs._rendering:picture", "card_envs._rendering:rules_in_force"

# A search reads these fields most often, and bytes are quicker to read than a record.
_FIELDS: Any = state_dtype([]).fields
_SEAT, _STATUS = _FIELDS["seat"][1], _FIELDS["status"][1]
_DEAL = slice(_FIELDS["streams"][1] + 8 * rng.DEALS, _FIELDS["streams"][1] + 8 * (rng.DEALS + 1))


class Game:
    """A game in progress. It knows every card, so show a player only its seat's view, or a `resample`."""

    __slots__ = ("_array", "_memory", "_past", "ruleset")

    # It has no __init__, because that makes a clone quicker.
    ruleset: Ruleset
    _memory: bytearray
    _array: Array | None
    _past: Past | None

    @classmethod
    def from_slot(cls, ruleset: Ruleset, memory: bytes, past: Past | None = None) -> "Game":
        """A copy of a table's game, with nobody in its seats."""
        game = cls._of(ruleset, memory, past)
        ruleset.unseat(game._slots, PROCEED)
        return game

    @classmethod
    def _of(cls, ruleset: Ruleset, memory: bytes, past: Past | None) -> "Game":
        game = cls()
        game.ruleset, game._memory, game._array, game._past = ruleset, bytearray(memory), None, past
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
        return self._memory[_SEAT]

    @property
    def done(self) -> bool:
        return self._memory[_STATUS] != LIVE

    @property
    def truncated(self) -> bool:
        """Whether a limit ended the game, not its rules."""
        return self._memory[_STATUS] == TRUNCATED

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

    def legal_actions(self) -> list[int]:
        return self.action_mask().nonzero()[0].tolist()

    def observation(self, seat: int | None = None) -> Array:
        """What a seat sees; by default the one whose turn it is."""
        observations = np.zeros((1, self.ruleset.layout.size), np.float32)
        self.ruleset.kernels.look(self._slots, self.ruleset.tables, self._checked(seat), observations)
        return observations[0]

    def text(self, seat: int | None = None) -> str:
        """What a seat sees, in words."""
        return self.ruleset.describe(self.state, self._checked(seat))

    def history(self, seat: int | None = None) -> list[tuple[int, str]]:
        """This deal's moves as `(seat, text)`, as a seat saw them: another player's discard is only a count."""
        return [(mover, move) for mover, move, _ in self._notes_of(seat)[1:]]

    def information_state(self, seat: int | None = None) -> str:
        """All that a seat has seen of this deal. Two states share it exactly when the seat can't tell them apart."""
        notes = self._notes_of(seat)
        lines = [f"Dealt: {notes[0].view}"]
        for earlier, (mover, move, view) in pairwise(notes):
            lines.append(f"Seat {mover}: {move}" + (f" -> {view}" if view != earlier.view else ""))
        return "\n".join([*lines, self.text(seat)])

    def prompt(self, seat: int | None = None, rules: bool = False) -> str:
        """For a person or a language model: the table, the history and, on the seat's turn, its legal moves.

        With `rules`, the rules in force come first.
        """
        seat = self._checked(seat)
        lines = ["Rules:", *resolve_name(_RULES)(self), ""] if checks.flag("rules", rules) else []
        lines.append(self.text(seat))
        if history := self.history(seat):
            lines += ["Moves so far:", *(f"  seat {by}{' (you)' * (by == seat)}: {move}" for by, move in history)]
        if seat == self.seat and not self.done:
            moves = self.ruleset.describe_moves(self.state, self.legal_actions())
            lines += ["Your legal moves:", *(f"  {move}" for move in moves)]
        return "\n".join(lines)

    def move_text(self, move: int | np.integer[Any]) -> str:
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
            if not self.done:  # a limit on steps can fall inside a claim
                self._run(order)

    def clone(self) -> "Game":
        """A copy with the same cards and the same future."""
        copy = Game()
        copy.ruleset = self.ruleset
        copy._memory = self._memory.copy()
        copy._array = None
        copy._past = self._past
        return copy

    def resample(self, seat: int, seed: int | None = None) -> "Game":
        """A copy in which all that `seat` can't see is dealt anew."""
        seat = self._checked(seat)
        shuffler = random.Random(rng.checked_seed(seed))
        copy = self.clone()
        self.ruleset.redeal(copy.state, seat, shuffler)
        copy._field("streams")[0] = [shuffler.getrandbits(64) for _ in range(rng.STREAM_COUNT)]
        copy._field("seed")[0] = copy._slots["last_move"][0] = 0  # the last move may tell which cards were thrown
        if self._past:
            copy._past = self._past.redealt(self.ruleset, bytes(copy._memory), seat, shuffler.getrandbits(64))
        return copy

    def __copy__(self) -> "Game":
        return self.clone()

    def __deepcopy__(self, memo: Any) -> "Game":
        return self.clone()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.ruleset, bytes(self._memory), self._past and self._past.notes(self.ruleset))

    def __repr__(self) -> str:
        return f"<Game {self.env_id}: {'done' if self.done else f'seat {self.seat} to move'}>"

    def __str__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        """For a notebook: the table as the seat to move sees it."""
        from PIL import Image  # loads only for those who draw

        png = io.BytesIO()
        Image.fromarray(resolve_name(_PICTURE)(self, self.seat)).save(png, "png")
        source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
        return f'<img src="{source}" alt="{html.escape(self.text())}">'

    @property
    def _slots(self) -> Array:
        if self._array is None:  # made on first use, since it costs more than a clone
            self._array = np.ndarray(1, self.ruleset.slot, self._memory)
        return self._array

    def _notes_of(self, seat: int | None) -> tuple[Note, ...]:
        if self._past is None:
            raise ValueError("this game has no history: a batch keeps one only if an agent in it has `choose`")
        return self._past.notes(self.ruleset)[self._checked(seat)]

    def _field(self, name: str) -> Array:
        return self._slots["game"][name]

    def _checked(self, seat: int | None) -> int:
        return self.seat if seat is None else checks.whole("seat", seat, 0, self.players - 1)

    def _run(self, order: int) -> None:
        memory, deal = self._memory, self._memory[_DEAL]
        self.ruleset.run_one(self._slots, order)
        if memory[_DEAL] != deal and memory[_STATUS] == LIVE:
            self._past = Past.at(bytes(memory))
        elif self._past:
            self._past = Past(self._past, (order,))


def _unpickle(ruleset: Ruleset, memory: bytes, notes: Notes | None) -> Game:
    return Game._of(ruleset, memory, Past.at(memory, notes) if notes else None)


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
        if game.done:
            break
    return steps


def imagined(ruleset: Ruleset, state: Record, moves: list[tuple[int, str]], seed: int) -> Game:
    """A game that these public moves could have led to, with the state's cards for the seat to move."""
    slots, shuffler = ruleset.new_slots(1), random.Random(seed)
    slots.view(np.uint8)[: state.nbytes] = np.frombuffer(state.tobytes(), np.uint8)
    ruleset.redeal(slots["game"][0], int(state["seat"]), shuffler)
    slots["game"]["streams"] = [shuffler.getrandbits(64) for _ in range(rng.STREAM_COUNT)]
    return Game.from_slot(ruleset, slots.tobytes(), Past.imagined(ruleset, slots.tobytes(), moves, seed))


def ends_deal(before: Game, after: Game) -> bool:
    """Whether the move between the two finished a hand or game. In a match, `after` is in the next one already."""
    return after.done or before._memory[_DEAL] != after._memory[_DEAL]


def new_game(env_id: str, seed: int | None = None, *, setup: Mapping[str, Any] | None = None, **options: Any) -> Game:
    """Deal a game. It gets the cards that the environment gets from `reset(seed=seed, options=setup)`."""
    ruleset = games.load(env_id, **options)
    slots = ruleset.new_slots(1)
    slots["game"]["streams"][0, rng.EPISODES] = rng.checked_seed(seed)
    for name, value in ruleset.staged(setup).items():
        slots["game"][name] = value
    ruleset.unseat(slots, DEAL)
    memory = slots.view(np.uint8).tobytes()
    return Game.from_slot(ruleset, memory, Past.at(memory))
