"""A drill: decisions worth thinking about, each graded as it is answered."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from card_envs import checks, games
from card_envs._display.advice import Verdict, amount
from card_envs._play.coach import verdict_in
from card_envs._play.judge import Study, judge_of
from card_envs._play.review import Review
from card_envs._util.defaults import seat_names
from card_envs._util.limits import MAX_REVIEWED
from card_envs._util.words import counted
from card_envs.engine.rng import checked_seed
from card_envs.game import Game, Step, ends_deal, new_game, steps_of
from card_envs.records.deal import Deal

USUAL_COUNT = 10
PATIENCE = 40  # deals in a row without a good question, after which any decision will do


class Question(NamedTuple):
    number: int
    names: list[str]
    start: Game
    steps: list[Step]
    """Since the start of the deal."""
    game: Game
    is_own: bool
    """Whether it is a mistake that the player once made."""


class Drill:
    def __init__(
        self,
        game: str,
        options: Mapping[str, Any] | None = None,
        count: int = USUAL_COUNT,
        seed: int | None = None,
        mistakes_of: Review | None = None,
    ) -> None:
        self.ruleset = games.load(game, **options or {})
        self.count, self.verdicts = checks.whole("--count", count, 1, MAX_REVIEWED), list[Verdict]()
        if mistakes_of:
            check_game_of(mistakes_of.deals, game)
        self._rng = random.Random(checked_seed(seed))
        self._own = _mistakes(mistakes_of) if mistakes_of else iter(())
        self._open: tuple[Question, Study] | None = None

    def question(self) -> Question | None:
        """The same one until it is answered. None at the end."""
        if len(self.verdicts) == self.count:
            return None
        if self._open is None:
            own = next(self._own, None)
            question, study = (own, Study(own.game)) if own else self._deal()
            self._open = question._replace(number=len(self.verdicts) + 1), study
        return self._open[0]

    def answer(self, move: str) -> Verdict:
        if (question := self.question()) is None:
            raise ValueError("the drill is over")
        assert self._open
        play, study = question.game.read(move), self._open[1]
        if study.coach.is_mid_play(steps_of(question.game, move)[-1].after):
            raise ValueError("that is only a part of a move")
        self.verdicts.append(verdict_in(study, play))
        self._open = None
        return self.verdicts[-1]

    @property
    def score(self) -> dict[str, Any]:
        """An answer is right unless a review would call it a mistake."""
        losses = [verdict["loss"] for verdict in self.verdicts if verdict["mistake"]]
        answered, unit = len(self.verdicts), self.ruleset.reward_unit
        cost = f" {counted(len(losses), 'mistake')} cost about {amount(sum(losses))} {unit}." * bool(losses)
        words = f"Score: {answered - len(losses):,} of {answered:,} right.{cost}"
        counts = {"count": self.count, "answered": answered, "right": answered - len(losses)}
        return counts | {"lost": sum(losses), "unit": unit, "words": words}

    def _deal(self) -> tuple[Question, Study]:
        """One decision of a deal that the reference plays: not routine, with a way to go wrong, and of a fresh kind."""
        last_kind = [verdict["kind"] for verdict in self.verdicts[-1:]]
        for tries in range(2 * PATIENCE):
            start = new_game(self.ruleset.env_id, self._rng.getrandbits(64), **self.ruleset.options)
            coach, steps = judge_of(start).coach, self._played(start)
            turns = [place for place, step in enumerate(steps) if not coach.is_mid_play(step.before)]
            self._rng.shuffle(turns)
            for place in turns:
                game, is_choosy = steps[place].before, tries < PATIENCE
                if is_choosy and (coach.is_routine(game) or (tries < 3 and coach.kind(game) in last_kind)):
                    continue
                study = Study(game)
                if not is_choosy or len(study.ratings) == 1 or any(map(study.is_mistake, study.ratings)):
                    return Question(0, seat_names(game.players, game.seat), start, steps[:place], game, False), study
                break
        raise ValueError("these options leave no decision to make")

    def _played(self, start: Game) -> list[Step]:
        coach, game, steps = judge_of(start).coach, start, list[Step]()
        while not ends_deal(start, game):
            plays, chances = zip(*coach.usual_plays(game), strict=True)
            for move in self._rng.choices(plays, chances)[0]:
                steps += steps_of(game, move)
                game = steps[-1].after
        return steps


def check_game_of(deals: Sequence[Deal], game: str) -> None:
    if (theirs := games.find(deals[-1].start.env_id)) != games.find(game):
        raise ValueError(f"those deals are of {theirs.name}, not of {games.find(game).name}")


def _mistakes(review: Review) -> Iterator[Question]:
    for mistake in review.mistakes:
        deal = review.deal(mistake.deal)
        *steps, own = list(deal.steps())[: mistake.move]
        yield Question(0, deal.fields["names"], deal.start, steps, own.before, True)
