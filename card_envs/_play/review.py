"""What each of a player's decisions cost, judged by what the player could know."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from card_envs import checks, games
from card_envs._display.advice import SOLVER, amount
from card_envs._display.coach import Coach
from card_envs._play import leaks
from card_envs._play.coach import known_agents, verdict
from card_envs._play.hands import Skipped
from card_envs._play.hands import load as load
from card_envs._play.judge import judge_of
from card_envs._play.leaks import Reviewed
from card_envs._play.recorded_seats import recorded_seats
from card_envs._story import presentation_of
from card_envs._util.limits import MAX_REVIEWED_MOVES
from card_envs._util.words import counted
from card_envs.game import Game, Step
from card_envs.records.deal import Deal

AGAINST = ("reference", "seated")
NO_HABITS = "No opponent's habits are known, so the choices are judged by the reference."


class Decision(NamedTuple):
    """The gist of a verdict."""

    deal: int
    move: int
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
    """The agent that plays choices out."""
    verdicts: list[Reviewed] = field(default_factory=list)
    """Mistakes first, the costliest first."""
    totals: list[float] = field(default_factory=list)
    """The seat's winnings after each deal that it played."""
    style: dict[str, Any] = field(default_factory=dict)
    against: str = AGAINST[0]
    skipped: Sequence[Skipped] = ()
    notes: Sequence[str] = ()

    @property
    def decisions(self) -> list[Decision]:
        return [Decision(*(dict(each)[name] for name in Decision._fields)) for each in self.verdicts]  # type: ignore[arg-type]

    @property
    def mistakes(self) -> list[Decision]:
        return [decision for decision in self.decisions if decision.mistake]

    @property
    def statistics(self) -> dict[str, Any]:
        verdicts, deals, start = self.verdicts, len(self.totals), self.deals[-1].start
        return {
            "deals": deals,
            "decisions": len(verdicts),
            **leaks.losses(verdicts, deals),
            "cost": sum(mistake.loss for mistake in self.mistakes),
            "totals": self.totals,
            "skipped": list(self.skipped),
            "rate_unit": f"{judge_of(start).coach.stake(start)[1]} per 100 {self._deal_word}s",
            "by_kind": leaks.by_kind(verdicts, deals),
            "leak": leaks.main_leak(verdicts, deals),
            "trend": leaks.trend(verdicts, [deal for deal in self.deals if not deal.start.is_out(self.seat)]),
            **self.style,
        }

    def report(self) -> dict[str, Any]:
        summary = [self.overview(), *self.progress(), *filter(None, [self.style_in_words()]), *self.notes]
        return {"decisions": self.verdicts, "summary": summary, "statistics": self.statistics}

    def deal(self, line: int) -> Deal:
        if not (found := [deal for deal in self.deals if deal.line == line]):
            raise ValueError(f"this review has no deal {checks.brief(line)}")
        return found[0]

    def steps(self, line: int) -> list[tuple[Step, Reviewed | None]]:
        """One deal's moves. A verdict stands at the first move of its play."""
        verdicts = {each["move"]: each for each in self.verdicts if each["deal"] == line}
        return [(step, verdicts.get(number)) for number, step in enumerate(self.deal(line).steps(), start=1)]

    def overview(self) -> str:
        facts, unit = self.statistics, self.deals[-1].start.ruleset.reward_unit
        found = f"{counted(facts['mistakes'], 'mistake')}, which cost about {amount(facts['cost'])} {unit}"
        references = {each["reference"] for each in self.verdicts}
        method = f"Each choice was played out by {self.reference}, on cards that fit what the player could know."
        if self.against == "seated":
            method = "Each choice was judged by what does best against the agents that were seated."
        elif references == {SOLVER}:
            method = "The solver judged each choice, by what the player could know."
        elif SOLVER in references:
            method = f"The solver judged where two were in the hand; other choices were played out by {self.reference}."
        counts = f"{counted(facts['decisions'], 'decision')} in {counted(facts['deals'], self._deal_word)}"
        return f"{counts}: {found if facts['mistakes'] else 'no mistake'}. {method}"

    def progress(self) -> list[str]:
        """The main leak and the trend, where there are any."""
        facts, sentences = self.statistics, []
        if leak := facts["leak"]:
            cost = f"{counted(leak['mistakes'], 'time')}, at {amount(leak['rate'])} {facts['rate_unit']}"
            sentences.append(f"Main leak: {leak['fault']} ({leak['kind']}), {cost}.")
        if parts := facts["trend"]:
            rates = ", ".join(amount(part["rate"]) for part in parts)
            sentences.append(f"Trend of losses, from the oldest play to the latest: {rates} {facts['rate_unit']}.")
        return sentences

    def style_in_words(self) -> str:
        return presentation_of(self.deals[-1].start.env_id).coach.style_in_words(self.style)

    @property
    def _deal_word(self) -> str:
        return presentation_of(self.deals[-1].start.env_id).deal_word


def review(
    deals: Sequence[Deal],
    seat: int,
    seed: int = 0,
    progress: Callable[[int], Any] = lambda _: None,
    *,
    against: str = AGAINST[0],
    skipped: Sequence[Skipped] = (),
    notes: Sequence[str] = (),
) -> Review:
    """The deals are of one game. `progress` is told how many are done."""
    if sum(len(deal.fields["moves"]) for deal in deals) > MAX_REVIEWED_MOVES:
        raise ValueError(f"a review takes at most {MAX_REVIEWED_MOVES:,} moves")
    is_seated = checks.one_of("--against", against, AGAINST) == "seated"
    seatings = [_others(deal, seat) if is_seated else [] for deal in deals]
    if is_seated and not any(map(any, seatings)):
        against, notes = AGAINST[0], [NO_HABITS, *notes]
    result = Review(deals, seat, against=against, skipped=skipped, notes=notes)
    statistics = games.find(deals[0].start.env_id).part("Statistics")
    style = statistics and statistics(seat)
    for done, (deal, specs) in enumerate(zip(deals, seatings, strict=True), start=1):
        judge, steps = judge_of(deal.start), list(deal.steps())
        for number, game, play in _plays(steps, seat, judge.coach):
            result.verdicts.append({**verdict(game, play, seed, specs), "deal": deal.line, "move": number})
        if style:
            for before, move, after in steps:
                style.add(before.state, move, after.state)
        if not deal.start.is_out(seat):
            result.totals.append(round(sum(result.totals[-1:]) + deal.fields["rewards"][seat], 6))
        result.reference = judge.spec
        progress(done)
    result.verdicts.sort(key=lambda each: (each["mistake"], each["loss"]), reverse=True)
    result.style = style.summary() if style else {}
    return result


def _others(deal: Deal, seat: int) -> list[str]:
    return known_agents(deal.start, [each.spec * (place != seat) for place, each in enumerate(recorded_seats(deal))])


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
