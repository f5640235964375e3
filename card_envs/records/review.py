"""What each of a player's decisions cost, judged by what the player could know."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from card_envs import checks, games
from card_envs._display.coach import Coach
from card_envs._story import presentation_of
from card_envs._table import Table
from card_envs._util.limits import MAX_REVIEWED_MOVES
from card_envs.agents import best_spec, make_agent
from card_envs.engine.driver import PROCEED, SKIP
from card_envs.engine.jit import Array
from card_envs.game import Game, Step
from card_envs.records.deal import Deal

__all__ = ["Decision", "Review", "deals_of", "review"]

# The rival to the play made is picked on some deals and measured on others, as the winner of a noisy race is overrated.
DEALS_TO_PICK = 384
SURE = 3  # standard errors


class Decision(NamedTuple):
    deal: int
    """The line of the record."""
    move: int
    """In that deal, from 1."""
    played: str
    best: str
    loss: float
    standard_error: float
    mistake: bool
    situation: str


@dataclass
class Review:
    deals: Sequence[Deal]
    seat: int
    reference: str = ""
    decisions: list[Decision] = field(default_factory=list)
    """Mistakes first, the costliest first."""
    totals: list[float] = field(default_factory=list)
    """The seat's winnings after each deal that it played."""
    style: dict[str, Any] = field(default_factory=dict)

    @property
    def mistakes(self) -> list[Decision]:
        return [decision for decision in self.decisions if decision.mistake]

    @property
    def statistics(self) -> dict[str, Any]:
        return {
            "deals": len(self.totals),
            "decisions": len(self.decisions),
            "mistakes": len(self.mistakes),
            "cost": sum(mistake.loss for mistake in self.mistakes),
            "totals": self.totals,
            **self.style,
        }


def deals_of(deals: Sequence[Deal], seat: int) -> tuple[list[Deal], int]:
    """The deals of the last one's game in which `seat` plays, and its seat there.

    In a game that is played alone, the seats are the players' names in the order in which they first appear.
    """
    last = deals[-1].start
    alike = [deal for deal in deals if deal.start.env_id == last.env_id]
    if last.players > 1:
        checks.whole("the seat", seat, 0, max(deal.start.players for deal in alike) - 1)
        return [deal for deal in alike if seat < deal.start.players], seat
    names = list(dict.fromkeys(deal.fields["names"][0] for deal in alike))
    name = names[checks.whole("the seat", seat, 0, len(names) - 1)]
    return [deal for deal in alike if deal.fields["names"] == [name]], 0


def review(deals: Sequence[Deal], seat: int, seed: int = 0, progress: Callable[[int], Any] = lambda _: None) -> Review:
    """The deals are of one game. `progress` is told how many are done."""
    if sum(len(deal.fields["moves"]) for deal in deals) > MAX_REVIEWED_MOVES:
        raise ValueError(f"a review takes at most {MAX_REVIEWED_MOVES:,} moves")
    result, judge = Review(deals, seat), None
    statistics = games.find(deals[0].start.env_id).part("Statistics")
    style = statistics and statistics(seat)
    for done, deal in enumerate(deals, start=1):
        if not judge or judge.ruleset.options != deal.start.ruleset.options:
            judge = _Judge(deal.start)
        steps = list(deal.steps())
        for number, game, play in _plays(steps, seat, judge.coach):
            result.decisions.append(Decision(deal.line, number, *judge.rate(game, play, [seed, done, number])))
        if style:
            for before, move, after in steps:
                style.add(before.state, move, after.state)
        if not deal.start.is_out(seat):
            result.totals.append(round(sum(result.totals[-1:]) + deal.fields["rewards"][seat], 6))
        result.reference = judge.reference
        progress(done)
    result.decisions.sort(key=lambda decision: (decision.mistake, decision.loss), reverse=True)
    result.style = style.summary() if style else {}
    return result


def _plays(steps: Sequence[Step], seat: int, coach: Coach) -> Iterator[tuple[int, Game, list[int]]]:
    """The seat's turns: the number of the first move, the position, and the moves."""
    play: list[int] = []
    for number, (before, move, after) in enumerate(steps):
        if before.seat == seat:
            play.append(move)
            if not coach.is_mid_play(after):
                first = number + 1 - len(play)
                yield first + 1, steps[first].before, play
                play = []


class _Judge:
    """Plays choices out on common deals, with the reference agent in every seat."""

    def __init__(self, game: Game) -> None:
        ruleset = self.ruleset = game.ruleset
        kind = presentation_of(game.env_id).coach
        self.reference = kind.reference or best_spec(ruleset)
        self.coach = kind(make_agent(self.reference, game, 0))
        self.table_of = functools.cache(functools.partial(Table, ruleset))

    def rate(self, game: Game, play: list[int], entropy: list[int]) -> tuple[str, str, float, float, bool, str]:
        coach, seed = self.coach, int(np.random.SeedSequence(entropy).generate_state(1)[0])
        played, situation = coach.words(game, play), coach.situation(game)
        if others := [choice for choice in coach.choices(game) if coach.words(game, choice) != played]:
            deals = coach.possible_deals(game, DEALS_TO_PICK * (len(others) > 1) + coach.deals, seed)
            gain, rival = 1.0, others[0]
            if len(others) > 1:
                gains, errors = self._gains(deals[coach.deals :], game.seat, play, others)
                best = np.where(gains > 0, gains - errors, -np.inf).argmax()  # a sure gain before a wild one
                gain, rival = gains[best], others[best]
            if gain > 0:
                (loss,), (error,) = self._gains(deals[: coach.deals], game.seat, play, [rival])
                if loss > 0:
                    is_mistake = bool(loss > max(SURE * error, coach.least_mistake(game)))
                    return played, coach.words(game, rival), float(loss), float(error), is_mistake, situation
        return played, played, 0.0, 0.0, False, situation

    def _gains(self, deals: Array, seat: int, play: list[int], others: list[list[int]]) -> tuple[Array, Array]:
        """What each of `others` wins more than `play`, and the standard error of that."""
        plays = [play, *others]
        table = self.table_of(len(plays) * len(deals))
        outputs = table.new_outputs()
        table.seat([None] * self.ruleset.players)
        table.load(np.frombuffer(bytearray(deals.tobytes() * len(plays)), deals.dtype))
        for place in range(max(map(len, plays))):
            table.run(np.repeat([each[place] if place < len(each) else SKIP for each in plays], len(deals)), *outputs)
        table.seat([self.coach.agent] * self.ruleset.players)
        table.run(np.full(table.size, PROCEED), *outputs)
        returns = table.state("returns")[:, seat].reshape(len(plays), len(deals))
        gains = returns[1:] - returns[0]
        return gains.mean(axis=1), gains.std(axis=1, ddof=1) / np.sqrt(len(deals))
