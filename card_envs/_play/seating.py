"""Who sits where, and under what name."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from card_envs import checks
from card_envs._display.look import printable
from card_envs._play import levels
from card_envs._util.defaults import YOU
from card_envs._util.limits import MAX_SEATS
from card_envs._util.words import counted
from card_envs.agents import PERSON, baseline_spec, best_spec
from card_envs.engine.ruleset import Ruleset


@dataclass
class Seat:
    spec: str
    name: str = ""
    stand_in: str = ""  # the agent that takes the seat if no person does

    @property
    def is_person(self) -> bool:
        return self.spec == PERSON


@dataclass(frozen=True)
class Lineup:
    """What has been said of the players."""

    names: Sequence[str] = ()
    opponents: str | Sequence[str] | None = None
    players: int | None = None
    simulations: int | None = None
    level: str | None = None
    watch: bool = False
    named: Mapping[str, str] = field(default_factory=dict)
    """Specs that go by a name, which `opponents` may use."""

    def __post_init__(self) -> None:
        if self.level is not None and self.opponents is not None:
            raise ValueError("--level and --opponents both choose the opponents; give one of them")
        specs = [self.opponents] if isinstance(self.opponents, str) else self.opponents or []
        if self.watch and (self.names or PERSON in specs):
            raise ValueError("--watch seats agents only, so no people can be named")

    @property
    def names_nobody(self) -> bool:
        return not (self.names or self.watch or self.level) and self.opponents is None

    def seats(self, ruleset: Ruleset, asks_who_plays: bool) -> list[Seat]:
        """People first. In a game that is played alone, the seats take turns with the same cards."""
        listed = None if self.opponents is None or isinstance(self.opponents, str) else list(self.opponents)
        people = 0 if self.watch else max(len(self.names) - (listed or []).count(PERSON), 1)
        least = people + (len(listed) if listed else bool(self.level) or self.opponents not in (None, PERSON))
        players = self.players if self.players is not None else least if listed else max(least, ruleset.players)
        if self.opponents == PERSON and self.players is None:
            players = max(players, 2)
        checks.whole("players", players, 1, MAX_SEATS)
        if players < least or (listed and players > least):
            others = f" and {counted(least - people, 'opponent')}" * (least > people)
            raise ValueError(f"{counted(players, 'seat')} can't be filled by {counted(people, 'name')}{others}")

        default = self._default_opponent(ruleset)
        if asks_who_plays:
            return [Seat(PERSON), *(Seat(PERSON, stand_in=default) for _ in range(players - 1))]
        specs = listed or [self.opponents if isinstance(self.opponents, str) else default] * (players - people)
        if self.level:
            specs = levels.specs(self.level, ruleset, players - people)
        baseline = baseline_spec(ruleset, self.simulations)
        seats = [Seat(baseline if spec == ruleset.baseline else spec) for spec in [PERSON] * people + specs]
        for seat, name in zip([seat for seat in seats if seat.is_person], self.names, strict=False):
            seat.name = checked_name(name, seats)
        if people and not (self.names or any(seat.is_person for seat in seats[1:])):
            seats[0].name = YOU
        return seats

    def _default_opponent(self, ruleset: Ruleset) -> str:
        if ruleset.players == 1 and not self.watch:
            return PERSON
        return best_spec(ruleset) if self.simulations is None else baseline_spec(ruleset, self.simulations)


def checked_name(typed: str, seats: Sequence[Seat]) -> str:
    name = printable(checks.text("a name", typed).strip())
    if not name:
        raise ValueError("a name can't be empty")
    if any(seat.name == name for seat in seats):
        raise ValueError(f"two players are called {checks.brief(name)}")
    return name


def name_agents(seats: Sequence[Seat], ruleset: Ruleset) -> None:
    labels = [_label(seat.spec, ruleset) for seat in seats]
    repeats, seen = Counter(labels), Counter[str]()
    for seat, label in zip(seats, labels, strict=True):
        seen[label] += 1
        seat.name = seat.name or (f"{label} {seen[label]}" if repeats[label] > 1 else label)


def unnumbered(name: str) -> str:
    """Without the number that `name_agents` gives to agents of one kind."""
    return re.sub(r" \d$", "", name)


def _label(spec: str, ruleset: Ruleset) -> str:
    """A bot or a style by its name, a file without its folder, and a user's agent by its module."""
    if spec in levels.styles(ruleset):
        return levels.split(spec)[1]
    module, colon, _ = spec.partition(":")
    is_name = colon and all(part.isidentifier() for part in module.split(".")) and "\\" not in spec
    return printable(module.rpartition(".")[2] if is_name else PurePath(spec).stem)
