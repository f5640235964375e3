"""What each move of a decision is worth, and how often the reference makes it."""

import functools
import json
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from card_envs._display.advice import REALLY_MADE, SOLVER
from card_envs._display.coach import SELDOM, Coach, Endings, Rating
from card_envs._play import levels
from card_envs._solve import solve
from card_envs._story import presentation_of
from card_envs._table import Table
from card_envs.agents import best_spec, make_agent
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset
from card_envs.game import Game


class Judge:
    """A game's `Coach`, with the tables on which choices are played out. It serves one thread at a time."""

    def __init__(self, ruleset: Ruleset, kind: type[Coach]) -> None:
        self.ruleset, self.spec = ruleset, kind.reference or ruleset.baseline
        if self.spec == "trained":
            self.spec = best_spec(ruleset)
        self.agent_for = functools.cache(lambda spec: make_agent(spec, self, 0))
        self.coach: Coach = kind(self.agent_for(self.spec))
        self._table = Table(ruleset, self.coach.deals)
        self._seated: Sequence[Any] = []

    def play_out(self, deals: Array, play: list[int], agents: Sequence[Any] | str) -> Endings:
        """The same deals end alike whatever was played out before, unless an agent has a generator of its own."""
        table, seat = self._table, deals["seat"][0]
        agents = [self.agent_for(agents)] * self.ruleset.players if isinstance(agents, str) else agents
        table.load(deals)
        for place, move in enumerate(play, start=1):
            if (seated := agents if place == len(play) else [None] * len(agents)) != self._seated:
                table.seat(seated)
                self._seated = seated
            table.run(np.full(table.size, move), *table.new_outputs())
        value = table.state("returns")[:, seat] - deals["returns"][:, seat]
        return {"value": value} | {name: table.state(name) for name in self.coach.ending_fields}


def judge_of(game: Game) -> Judge:
    kind: type = presentation_of(game.env_id).coach
    return _judge(type(game.ruleset), game.env_id, json.dumps(game.ruleset.options), kind)


@functools.lru_cache(maxsize=4)
def _judge(rules: type[Ruleset], env_id: str, options: str, kind: type[Coach]) -> Judge:
    return Judge(rules(env_id, json.loads(options)), kind)


class Study:
    """One decision, judged by what its player can know: the game is dealt anew first.

    With `habits`, a spec or "" for each seat, the others play as those agents do, and the reference is whatever
    does best against them.
    """

    def __init__(self, game: Game, seed: int = 0, habits: Sequence[str] = ()) -> None:
        if game.done:
            raise ValueError("the game is over")
        self.game = game = game.resample(game.seat, seed)
        self.judge = judge = judge_of(game)
        self.coach = coach = judge.coach
        self.habits = {seat: spec for seat, spec in enumerate(habits) if spec and seat in coach.rivals(game)}
        self.spot, self.deals, cards = None, None, coach.solver_cards(game)
        self._agents = [coach.agent] * game.players
        for seat, spec in self.habits.items():
            self._agents[seat] = levels.make_opponent(spec, game, seed + seat)

        if cards is None:
            usual, choices = coach.usual_plays(game), coach.choices(game)
            if self.habits:
                self.deals = coach.deals_against(game, self._agents, coach.deals, seed)
            else:
                self.deals = coach.possible_deals(game, coach.deals, seed)
        else:
            self.spot = solve(game, against=next((self._agents[seat] for seat in self.habits), None))
            usual = [(game.read(move), chance) for move, chance in self.spot.for_hand(cards).items()]
            choices = coach.solver_choices(game, self.spot)
        self.reference = judge.spec if cards is None else SOLVER

        self._chances: dict[Hashable, float] = defaultdict(float)
        for play, chance in usual:
            self._chances[coach.effect(game, play)] += chance
        self._ratings: dict[Hashable, Rating] = {}
        likeliest_first = [play for play, chance in sorted(usual, key=lambda pair: -pair[1]) if chance > SELDOM]
        for play in [*likeliest_first, *choices]:
            self.rate(play)
        self.advised = self._respond(self.ratings) if self.habits else self._choose(self.ratings)

    @property
    def ratings(self) -> list[Rating]:
        return sorted(
            self._ratings.values(), key=lambda rating: (-rating.chance * (rating.chance > SELDOM), -rating.value)
        )

    def rate(self, play: list[int]) -> Rating:
        """Any legal play. It is among the `ratings` from then on."""
        game, coach = self.game, self.coach
        if (effect := coach.effect(game, play)) not in self._ratings:
            if self.deals is not None:
                endings = self.judge.play_out(self.deals, play, self._agents)
                value = endings["value"].mean()
            else:
                endings, value = None, coach.solver_value(game, self.spot, play)
            chance = min(float(self._chances[effect]), 1.0)
            self._ratings[effect] = Rating(play, coach.words(game, play), chance, float(value), endings)
        return self._ratings[effect]

    def rate_as_played(self, play: list[int]) -> Rating:
        """In the player's own words, where another play comes to the same."""
        was_advised = (rating := self.rate(play)) is self.advised
        rating = rating._replace(play=play, words=self.coach.words(self.game, play))
        self._ratings[self.coach.effect(self.game, play)] = rating
        if was_advised:
            self.advised = rating
        return rating

    def is_usual(self, rating: Rating) -> bool:
        """Whether the reference really makes the move. Its likeliest counts, however thinly it spreads its chances."""
        return rating.chance >= min(REALLY_MADE, max(each.chance for each in self._ratings.values()))

    def is_mistake(self, rating: Rating) -> bool:
        return not self.is_usual(rating) and self.advised.beats(rating, self.coach.least_mistake(self.game))

    def _choose(self, ratings: list[Rating]) -> Rating:
        """From the reference's likeliest family of moves, unless another that it really makes is surely better.

        Within a family it is the likeliest, since an extreme size may rate higher only by exploiting the reference.
        """
        families = defaultdict[Hashable, list[Rating]](list)
        for rating in ratings:
            families[self.coach.family(self.game, rating.play)].append(rating)
        by_chance = sorted(families.values(), key=lambda family: -sum(rating.chance for rating in family))
        likeliest, *others = (family[0] for family in by_chance if self.is_usual(family[0]))
        better = [rating for rating in others if rating.beats(likeliest, self.coach.least_mistake(self.game))]
        return max(better, key=lambda rating: rating.value, default=likeliest)

    def _respond(self, ratings: list[Rating]) -> Rating:
        """The move that is worth most, with a sure gain before a wild one. It becomes the reference's only move."""
        best = max(ratings, key=lambda rating: rating.value - rating.error_against(ratings[0]))
        self._chances.clear()
        self._ratings = {effect: each._replace(chance=float(each is best)) for effect, each in self._ratings.items()}
        return self.ratings[0]
