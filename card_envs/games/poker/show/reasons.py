"""Why a move in poker is right: what the others hold, the price of a call, and what a bet is for.

Every figure is counted on deals from the others' ranges. A showdown is one that all check and call down to, drawing as
the advisor does.
"""

import functools
from typing import Any

import numpy as np

from card_envs._display.advice import Rival
from card_envs._display.coach import Findings, Rating, Reasons
from card_envs.engine.bits import members
from card_envs.engine.jit import Array
from card_envs.games.poker import betting
from card_envs.games.poker.cards import DISCARD_CHOICES
from card_envs.games.poker.ranges import belief
from card_envs.games.poker.ranking import tables
from card_envs.games.poker.ranking.hands import CATEGORIES, PAIR, STRAIGHT
from card_envs.games.poker.ranking.lookup import STRENGTH_BITS
from card_envs.games.poker.state import CALL, FOLD, LAST_BETS, STAND, is_drawing, is_optional_round, round_of, to_call

WITH_ARTICLE = ("pair", "straight", "flush", "full house", "straight flush")
THIN_VALUE = 0.7  # of a fair share of the showdowns
SELDOM_CALLED = 0.02
CLEARLY_MORE = 0.02  # of the showdowns; their noise is about 0.01


def deals_from(game: Any, ranges: Array, number: int, seed: int) -> Array:
    """They end with this hand, even in a match."""
    states = belief.possible_deals(game, ranges, number, seed)
    states["max_hands"] = game.state.hands_played + 1
    return states


def explain(game: Any, findings: Findings, number: int, least: float) -> Reasons:
    hand = _Hand(game, findings, number, least)
    if is_drawing(game.state):
        better = None if findings.played or findings.spot else hand.better_draw()
        return Reasons([hand.holdings() + ".", hand.draws(better)], hand.rivals(), better=better)
    wins = hand.shares(hand.final_strengths, hand.everyone).mean()
    first = f"{hand.holdings()}; you would win {wins:.0%} of showdowns{' against all' * (len(hand.others) > 1)}."
    better = None if findings.played or findings.spot else hand.better_answer()
    hand.findings = findings._replace(advised=better or findings.advised)
    return Reasons([first, *filter(None, [hand.betting()])], hand.rivals(), better=better)


class _Hand:
    def __init__(self, game: Any, findings: Findings, number: int, least: float) -> None:
        self.game, self.state, self.seat, self.findings, self.least = game, game.state, game.seat, findings, least
        self.others = members(game.state.in_hand & ~(1 << game.seat))
        self.deals = self.dealt_from(findings.spot.assumed_range, number) if findings.spot else findings.deals
        self.categories = tables.load()["categories"][0][_strengths(self.deals)]
        self.everyone = np.ones((number, len(self.others)), bool)

    # What the others hold.

    def dealt_from(self, held: Array, number: int) -> Array:
        """For a rival with this range."""
        return deals_from(self.game, np.tile(held / held.sum(), (self.game.players, 1)), number, 0)

    def rivals(self) -> list[Rival]:
        counts = (np.bincount(self.categories[:, seat], minlength=len(CATEGORIES)) for seat in self.others)
        shares = (dict(zip(CATEGORIES, (each / each.sum()).tolist(), strict=True)) for each in counts)
        return [Rival(seat=seat, holds=holds) for seat, holds in zip(self.others, shares, strict=True)]

    def holdings(self) -> str:
        """The highest category that is likely, or else the lowest that would beat the player's."""
        best, own = self.categories[:, self.others].max(axis=1), self.categories[0, self.seat]
        category = min(max(int(np.median(best)), own + (own < STRAIGHT), PAIR), len(CATEGORIES) - 2)
        name = "a " * (CATEGORIES[category] in WITH_ARTICLE) + CATEGORIES[category]
        who = "Your rival" if len(self.others) == 1 else f"One of your {len(self.others)} rivals"
        return f"{who} has {name} or better {(best >= category).mean():.0%} of the time"

    # Showdowns.

    def showdowns(self, deals: Array, move: int) -> Array:
        return _strengths(self.findings.play_out(deals, [move], "caller"))

    @functools.cached_property
    def final_strengths(self) -> Array:
        return self.showdowns(self.deals, CALL)

    def shares(self, strengths: Array, stayers: Array) -> Array:
        """Of each pot, against the rivals who stay."""
        own, theirs = strengths[:, [self.seat]], strengths[:, self.others] * stayers
        return (theirs <= own).all(axis=1) / (1 + (theirs == own).sum(axis=1))

    # Draws.

    def wins_after(self, rating: Rating) -> float:
        return self.shares(self.showdowns(self.deals, rating.play[0]), self.everyone).mean()

    def better_draw(self) -> Rating | None:
        """One that gains by making the best hand more often, and so not by fooling trained."""
        if not _is_discard(advised := self.findings.advised):
            return None
        richer = [each for each in self.findings.ratings if _is_discard(each) and each.value > advised.value]
        honest = [each for each in richer if self.wins_after(each) > self.wins_after(advised) + CLEARLY_MORE]
        return max(honest, key=lambda rating: rating.value, default=None)

    def draws(self, better: Rating | None) -> str:
        ratings, advised, played = self.findings[:3]
        discards = sorted(filter(_is_discard, ratings), key=lambda rating: -rating.value)
        named = {each.words: each for each in (better, advised, played, *discards) if each and _is_discard(each)}
        first, second = list(named.values())[:2]
        wins, other_wins = self.wins_after(first), self.wins_after(second)
        words = f"You win {wins:.0%} of showdowns after {first.words}, and {other_wins:.0%} after {second.words}"
        if first is advised and round(100 * wins) < round(100 * other_wins):
            gain = first.value - second.value
            words += "; it is close" if abs(gain) < self.least else "; the betting makes up for that" * (gain > 0)
        return f"{words}."

    # Bets.

    def better_answer(self) -> Rating | None:
        """A call in place of trained's fold, or the other way round. Neither gains by fooling anyone."""
        advised, answers = self.findings.advised, ([CALL], [FOLD])
        others = (each for each in self.findings.ratings if advised.play in answers and each.play in answers)
        return next((each for each in others if each.beats(advised, self.least)), None)

    def betting(self) -> str:
        ratings, advised, played = self.findings[:3]
        if is_optional_round(self.state):
            return "Nobody has to call in this round, so a bet is money given away."
        if raises := [rating for rating in (advised, played) if rating and rating.play[0] > CALL]:
            return self.purpose(raises[0])
        if to_call(self.state):
            return self.price(*(next(each for each in ratings if each.play == [move]) for move in (CALL, FOLD)))
        bets = [rating for rating in ratings if rating.play[0] > CALL]
        return self.purpose(max(bets, key=lambda rating: (rating.chance, rating.value))) if bets else ""

    def stayers(self, rating: Rating, total: int) -> Array:
        """In each deal, the rivals who went on to match `total` in this round, or as much of it as they could."""
        assert rating.endings
        most = [min(total, betting.all_in_total(self.state, seat)) for seat in self.others]
        return rating.endings["bets"][:, round_of(self.state), self.others] >= most

    def when_called(self, rating: Rating) -> tuple[float, float, float]:
        """How often a raise is called or raised, by how many, and its share of the showdowns then."""
        if (spot := self.findings.spot) is None:
            stayers = self.stayers(rating, betting.raise_total(self.state, rating.play[0]))
            if not (called := stayers.any(axis=1)).any():
                return 0, 0, 0
            return (
                called.mean(),
                stayers[called].sum(axis=1).mean(),
                self.shares(self.final_strengths, stayers)[called].mean(),
            )
        after = spot.after(rating.words)
        staying = spot.assumed_range * (after.strategy @ np.not_equal(after.moves, "fold"))
        if (often := staying.sum()) < SELDOM_CALLED:
            return often, 0, 0
        return (
            often,
            1,
            self.shares(self.showdowns(self.dealt_from(staying, len(self.deals)), CALL), self.everyone).mean(),
        )

    def purpose(self, rating: Rating) -> str:
        advised, played, spot = self.findings[1:4]
        lead = f"{rating.words.capitalize()} {'is' if rating is advised or rating is played else 'would be'}"
        if spot and not np.allclose(spot.assumed_range, spot.ranges[self.others[0]], atol=1e-4):
            # The rival has left the solution, which then doesn't tell how they will answer.
            return f"{lead} {_kind_of_bet(self.shares(self.final_strengths, self.everyone).mean(), 1)}."
        often, callers, wins = self.when_called(rating)
        if often < SELDOM_CALLED:
            return f"{lead} hardly ever called, so it wins only what is in the pot."
        results = f"it takes the pot at once {1 - often:.0%} of the time, and wins {wins:.0%} when called"
        return f"{lead} {_kind_of_bet(wins, callers)}: {results}."

    def price(self, call: Rating, fold: Rating) -> str:
        """Side pots that the player can't win are left out, and so are chips that nobody can match."""
        state, seat = self.state, self.seat
        stakes, bets = state.staked.astype(int), state.bets[round_of(state)].astype(int)
        reach = stakes + state.stacks
        level = min(stakes[seat] + to_call(state), max(*reach[self.others], *np.delete(stakes, seat)))
        if (cost := level - stakes[seat]) <= 0:
            return "A call costs nothing: nobody can match it, so it all comes back."
        stayers = self.stayers(call, bets[seat] + cost) if call.endings else self.everyone
        to_come = np.minimum(reach, level)[self.others] - np.minimum(stakes, level)[self.others]
        pots = np.minimum(stakes, level).sum() + cost + stayers @ to_come
        needed, wins = cost / pots.mean(), np.average(self.shares(self.final_strengths, stayers), weights=pots)
        words = f"A call of {cost:,} for a pot of {pots[0]:,} needs {needed:.0%}"
        if to_come.any():
            likely = f"A call of {cost:,}, for a pot of about {pots.mean():,.0f} with those likely to stay,"
            words = f"{likely} needs {needed:.0%}, and has {wins:.0%} against them"
        is_call, gain = self.findings.advised is call, call.value - fold.value
        if (wins >= needed) == is_call:
            return f"{words}."
        if abs(gain) < self.least:
            return f"{words}; it is close."
        if (gain > 0) != is_call:
            return f"{words}. The reference {'calls' if is_call else 'folds'} even so, at a loss."
        if state.phase == LAST_BETS and not to_come.any():
            return f"{words}."
        return f"{words}, but the betting to come {'makes up for that' if is_call else 'costs more than that gains'}."


def _kind_of_bet(wins: float, callers: float) -> str:
    fair = 1 / (1 + callers)
    return "for value" if wins >= fair else "part value, part bluff" if wins >= THIN_VALUE * fair else "a bluff"


def _strengths(states: Any) -> Array:
    return (states["profiles"] & (1 << STRENGTH_BITS) - 1).astype(int)


def _is_discard(rating: Rating) -> bool:
    return STAND <= rating.play[0] < DISCARD_CHOICES
