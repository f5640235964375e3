"""What each seat has seen of a deal. A game keeps only its moves, and replays them when somebody asks."""

import functools
import random
from collections.abc import Callable, Sequence

import numpy as np

from card_envs.engine.driver import NOBODY, PROCEED
from card_envs.engine.ruleset import Note, Ruleset

Notes = tuple[tuple[Note, ...], ...]
"""For each seat, the deal and then every move."""


class Past:
    """Some moves after an earlier past. Copies of a game share what they have in common, replayed or not."""

    __slots__ = ("_earlier", "_memory", "_moves", "_notes")

    # Known only where there is no earlier past left to replay.
    _memory: bytes
    _notes: Notes | Callable[[], Notes] | None

    def __init__(self, earlier: "Past | None", moves: Sequence[int]) -> None:
        self._earlier, self._moves = earlier, moves

    @classmethod
    def at(cls, memory: bytes, notes: Notes | Callable[[], Notes] | None = None) -> "Past":
        """The past of a position: its `notes`, a way to make them, or nothing if it has just been dealt."""
        past = cls(None, ())
        past._memory, past._notes = memory, notes
        return past

    @classmethod
    def imagined(cls, ruleset: Ruleset, memory: bytes, moves: list[tuple[int, str]], seed: int) -> "Past":
        """A past that fits a position and its public moves."""
        return cls.at(memory, functools.partial(_imagine, ruleset, memory, NOBODY, (), [(NOBODY, ""), *moves], seed))

    def notes(self, ruleset: Ruleset) -> Notes:
        known, runs = self, []
        while known._earlier is not None:
            runs.append(known._moves)
            known = known._earlier
        if callable(known._notes):
            known._notes = known._notes()
        if known._notes and not runs:
            return known._notes
        memory = bytearray(known._memory)
        slots = np.ndarray(1, ruleset.slot, memory)
        ruleset.unseat(slots, PROCEED)
        state, seats = slots["game"][0], range(ruleset.players)
        so_far = known._notes or [[Note(NOBODY, "", ruleset.view(state, seat))] for seat in seats]
        notes = [list(seen) for seen in so_far]
        for move in (move for run in reversed(runs) for move in run):
            mover, own, public = int(state.seat), ruleset.move_text(state, move), ruleset.public_text(state, move)
            ruleset.run_one(slots, move)
            for seat in seats:
                notes[seat].append(Note(mover, own if seat == mover else public or own, ruleset.view(state, seat)))
        told = tuple(map(tuple, notes))
        self._memory, self._notes, self._earlier = bytes(memory), told, None
        return told

    def redealt(self, ruleset: Ruleset, memory: bytes, viewer: int, seed: int) -> "Past":
        """The past of a position that was dealt anew for `viewer`. It keeps none of the other seats' secrets."""
        notes = self.notes(ruleset)
        if not ruleset.hidden_information or ruleset.players == 1:
            return Past.at(memory, notes)
        pairs = zip(notes[viewer], notes[viewer - 1], strict=True)
        public = [(own.seat, (other if own.seat == viewer else own).move) for own, other in pairs]
        return Past.at(memory, functools.partial(_imagine, ruleset, memory, viewer, notes[viewer], public, seed))


def _imagine(
    ruleset: Ruleset, memory: bytes, viewer: int, seen: tuple[Note, ...], public: list[tuple[int, str]], seed: int
) -> Notes:
    state, shuffler = np.ndarray(1, ruleset.slot, memory)["game"][0], random.Random(seed)
    bare = [Note(mover, move, "") for mover, move in public]
    return tuple(
        seen if seat == viewer else tuple(ruleset.imagine_notes(state, seat, bare.copy(), shuffler))
        for seat in range(ruleset.players)
    )
