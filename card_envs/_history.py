"""What each seat has seen of a deal. A game keeps only its moves, and replays them when somebody asks."""

import random
from collections.abc import Sequence

import numpy as np

from card_envs.engine.driver import NOBODY, PROCEED
from card_envs.engine.ruleset import Note, Ruleset

Notes = tuple[tuple[Note, ...], ...]
"""For each seat, the deal and then every move."""


class Past:
    """Some moves after an earlier past. Copies of a game share what they have in common, replayed or not."""

    __slots__ = ("_earlier", "_memory", "_moves", "_notes")

    def __init__(self, earlier: "Past | None", moves: Sequence[int]) -> None:
        self._earlier, self._moves = earlier, moves

    @classmethod
    def at(cls, memory: bytes, notes: Notes | None = None) -> "Past":
        """The past of a position: its `notes`, or none if it has just been dealt."""
        past = cls(None, ())
        past._memory, past._notes = memory, notes
        return past

    def notes(self, ruleset: Ruleset) -> Notes:
        if self._earlier is None and self._notes is not None:
            return self._notes
        known, runs = self, []
        while known._earlier is not None:
            runs.append(known._moves)
            known = known._earlier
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
        self._memory, self._notes, self._earlier = bytes(memory), tuple(map(tuple, notes)), None
        return self._notes


def redealt(notes: Notes, ruleset: Ruleset, state: np.record, viewer: int, shuffler: random.Random) -> Notes:
    """The notes for a `state` that was dealt anew for `viewer`. The other seats' secrets are made up to fit it."""
    if not ruleset.hidden_information:
        return notes

    def imagined(seat: int) -> tuple[Note, ...]:
        pairs = zip(notes[seat], notes[viewer], strict=True)
        public = [Note(own.seat, (other if own.seat == seat else own).move, "") for own, other in pairs]
        return tuple(ruleset.imagine_notes(state, seat, public, shuffler))

    return tuple(notes[seat] if seat == viewer else imagined(seat) for seat in range(ruleset.players))
