"""A finished deal, as a line of a record holds it."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from card_envs import checks
from card_envs._util.words import each_of
from card_envs.game import Game, Step, ends_deal, steps_of

__all__ = ["Deal", "checked_names", "rewards_between"]

REWARD_DIGITS = 9


class Deal(NamedTuple):
    line: int
    """In the file. Where there is none, the number of the deal in its match."""
    fields: dict[str, Any]
    start: Game
    known_steps: Sequence[Step] = ()

    def steps(self) -> Iterator[Step]:
        """A ValueError names the first move that is against the rules."""
        return iter(self.known_steps) if self.known_steps else self._played()

    def _played(self) -> Iterator[Step]:
        game, is_over = self.start, False
        for number, entry in enumerate(self.fields["moves"], start=1):
            try:
                if not (checks.is_list(entry) and len(entry) == 2 and checks.is_whole(entry[0])):
                    raise ValueError("a move is a seat and some text")
                if is_over:
                    raise ValueError("the deal is already over")
                if entry[0] != game.seat:
                    raise ValueError(f"it is the turn of seat {game.seat}")
                steps = steps_of(game, checks.text("a move", entry[1]))
            except ValueError as error:
                raise ValueError(f"move {number:,}, {checks.brief(entry)}: {error}") from None
            yield from steps
            game = steps[-1].after
            is_over = ends_deal(self.start, game)
        if not is_over:
            raise ValueError("the moves stop before the deal is over")

    def last_step(self) -> Step:
        return deque(self.steps(), maxlen=1)[0]

    @property
    def match(self) -> list[Any]:
        """What the deals of one episode share."""
        return [self.fields[name] for name in ("id", "options", "seed", "setup")]


def checked_names(names: Any, players: int) -> list[str]:
    if not checks.is_list(names) or len(names) != players:
        raise ValueError(f"names must list one name for {each_of(players, 'seat')}, not {checks.brief(names)}")
    return [str(checks.text("a name", name)) for name in names]


def rewards_between(start: Game, end: Game) -> list[float]:
    pairs = zip(start.returns, end.returns, strict=True)
    return [round(after - before, REWARD_DIGITS) + 0.0 for before, after in pairs]  # adding 0.0 turns -0.0 into 0.0
