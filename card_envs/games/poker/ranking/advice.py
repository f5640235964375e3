"""`advise`: the 32 discards of a hand, best first."""

from typing import NamedTuple

import numpy as np

from card_envs import checks
from card_envs._util.limits import MAX_SIMULATIONS
from card_envs._util.notebook import html_table
from card_envs._util.words import counted
from card_envs.engine import rng
from card_envs.games.poker.cards import DECK_SIZE, HAND_SIZE, NAMES, Cards, as_bits, parse_cards, parse_hand
from card_envs.games.poker.ranking import outcomes, tables
from card_envs.games.poker.ranking.hands import CATEGORIES
from card_envs.games.poker.ranking.values import Value, payoffs_for


class Choice(NamedTuple):
    keep: tuple[str, ...]
    discard: tuple[str, ...]
    value: float
    """The mean value of the hand after the draw."""
    chances: dict[str, float]
    """Of ending with each category."""
    standard_error: float | None
    """Of a sampled `value`. None when the value is exact, or rests on a single deal."""
    action: int
    """This discard in the environments."""


class Advice(list[Choice]):
    """The choices, which a notebook shows as a table."""

    def _repr_html_(self) -> str:
        rows = (
            [" ".join(keep) or "nothing", f"{value:.3f}", *map(percent, chances.values())]
            for keep, _, value, chances, *_ in self
        )
        return html_table("Discards, best first, with their chances in percent", ["keep", "value", *CATEGORIES], rows)


def advise(
    hand: Cards, simulations: int | None = None, dead: Cards = "", value: Value = None, seed: int | None = None
) -> Advice:
    """Rate every discard by the mean value of the hand that it leads to. Of equal ones the lowest action comes first.

    `simulations` is the number of random deals for each discard; None counts all deals exactly. `dead` names cards that
    can't be drawn. `value` is None for the default scale, "jacks-or-better", or a payoff for each strength from 1 to
    7462, as a sequence, a mapping or a function.

    >>> advise("9s 9d Ah 7c 2d")[0].keep
    ('9s', '9d')
    """
    cards = parse_hand(hand)
    held, gone = as_bits(cards), _dead_cards(dead, cards)
    seed = rng.checked_seed(seed)
    lookups = tables.load()
    payoffs = lookups["payoffs"][0] if value is None else payoffs_for(value)

    tally = np.zeros(outcomes.TALLY_SHAPE)
    if simulations is None:
        draws, starts = outcomes.rank_draws()
        outcomes.count_outcomes(lookups, payoffs, held, gone, draws, starts, np.empty((2, len(draws)), np.int32), tally)
    else:
        simulations = checks.whole("simulations", simulations, 1, MAX_SIMULATIONS)
        streams = np.full(rng.STREAM_COUNT, seed, np.uint64)
        outcomes.sample_outcomes(
            lookups, payoffs, held, gone, simulations, streams, np.empty(DECK_SIZE, np.int64), tally
        )

    means = tally / tally[:, : len(CATEGORIES)].sum(axis=1, keepdims=True)
    values = means[:, outcomes.PAYOFFS]
    errors = [None] * len(values)
    if simulations is not None and simulations > 1:
        errors = np.sqrt(np.maximum(means[:, outcomes.SQUARES] - values**2, 0) / (simulations - 1)).tolist()

    subsets: list[tuple[str, ...]] = [()]
    for card in cards:
        subsets += [(*subset, NAMES[card]) for subset in subsets]
    rows = means.tolist()
    return Advice(
        Choice(
            subsets[~action],
            subsets[action],
            rows[action][outcomes.PAYOFFS],
            dict(zip(CATEGORIES, rows[action], strict=False)),
            errors[action],
            action,
        )
        for action in np.argsort(-values, kind="stable").tolist()
    )


def method_of(simulations: int | None) -> str:
    return "exact" if simulations is None else f"from {counted(simulations, 'deal')} each"


def percent(chance: float) -> str:
    """For a table of a discard's chances."""
    if not chance:
        return "-"
    return "<.1" if chance < 0.0005 else "100" if chance == 1 else f"{100 * chance:.1f}"


def _dead_cards(dead: Cards, hand: list[int]) -> int:
    cards = parse_cards(dead)
    for card in cards:
        if card in hand:
            raise ValueError(f"{NAMES[card]} is in the hand, so it can't be dead too")
    most = DECK_SIZE - 2 * HAND_SIZE
    if len(cards) > most:
        raise ValueError(f"at most {most} cards can be dead, which leaves five to draw, not {len(cards)}")
    return as_bits(cards)
