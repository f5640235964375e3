"""Random streams that live inside a game's state, so that a copy of the state is a copy of its future.

A stream is one 64-bit word of SplitMix64. Records replay from a seed, so what these functions return must never change.
"""

import secrets
from typing import Any

import numpy as np
from numpy.typing import NDArray

from card_envs import checks
from card_envs.engine.jit import rarely, rule
from card_envs.engine.scratch import scratch_numbers

Streams = NDArray[np.uint64]

# Each game has four streams. Kept apart, they give the same deals to agents that play differently.
EPISODES = 0  # the seeds of the episodes to come
DEALS = 1  # one seed for each hand or game of this episode
CARDS = 2
BOTS = 3
STREAM_COUNT = 4

MAX_SEED = 2**64 - 1

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = np.uint64(0x94D049BB133111EB)
_BOTS_SALT = np.uint64(0x6A09E667F3BCC908)
_EPISODES_SALT = np.uint64(0xBB67AE8584CAA73B)
_ROWS_SALT = np.uint64(0x3C6EF372FE94F82B)


@rule
def scramble(word: Any) -> Any:
    word = (word ^ (word >> np.uint64(30))) * _FIRST_MIX
    word = (word ^ (word >> np.uint64(27))) * _SECOND_MIX
    return word ^ (word >> np.uint64(31))


@rule
def next_word(streams: Streams, stream: int) -> Any:
    streams[stream] += _STEP
    return scramble(streams[stream])


@rule
def bounded(word: Any, bound: int) -> int:
    """A number from 0 to `bound` - 1. Chances differ from uniform by less than 2**-32."""
    return np.int64(((word >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))  # type: ignore[return-value]


@rule
def below(streams: Streams, stream: int, bound: int) -> int:
    return bounded(next_word(streams, stream), bound)


@rule
def fraction(word: Any) -> float:
    """From 0 up to 1."""
    return np.int64(word >> np.uint64(11)) * 2.0**-53


@rule
def uniform(streams: Streams, stream: int) -> float:
    return fraction(next_word(streams, stream))


@rule
def start_episode(streams: Streams) -> Any:
    """Seed this episode's streams. Returns the seed, which repeats the episode when it is given to a new game."""
    seed = streams[EPISODES]
    streams[DEALS] = scramble(seed)
    streams[BOTS] = scramble(seed ^ _BOTS_SALT)
    streams[EPISODES] = scramble(seed ^ _EPISODES_SALT)
    return seed


@rule
def start_deal(streams: Streams) -> None:
    """Seed the cards of a hand or game, whatever number of cards the earlier ones used."""
    streams[CARDS] = next_word(streams, DEALS)


@rule
def take_card(streams: Streams, deck: Any, top: int, end: int, scripted: int) -> int:
    """From a deck that lies from `top` to `end`, and is shuffled as it is dealt but for its first `scripted` cards.

    What is left of it lies from `top + 1`.
    """
    offset = below(streams, CARDS, end - top)
    picked = np.uint64(top if rarely(top < scripted) else top + offset)  # unsigned indices need no checks
    card, deck[picked] = deck[picked], deck[np.uint64(top)]
    return card


@rule
def shuffle(streams: Streams, deck: Any, top: int, stop: int, end: int, scripted: int) -> None:
    """Put at the places from `top` to `stop` the cards that `take_card` would deal from there, but far sooner."""
    picks, start = scratch_numbers(), streams[CARDS]
    for place in range(stop):  # no step needs the one before, so they are vectorised
        word = scramble(start + np.uint64((place + 1 - top) & 0xFF) * _STEP)
        picks[place] = place + bounded(word, (end - place) & 0xFF)
    for place in range(np.uint64(max(top, scripted)), np.uint64(stop)):
        picked = np.uint64(picks[place])
        deck[place], deck[picked] = deck[picked], deck[place]
    streams[CARDS] = start + np.uint64(stop - top) * _STEP


def checked_seed(seed: Any) -> int:
    """`seed` itself, or a fresh one for None."""
    return secrets.randbits(64) if seed is None else checks.whole("seed", seed, 0, MAX_SEED)


def spread(seed: int, count: int, first: int = 0) -> Streams:
    """Seeds for games `first` onwards of a batch. Game 0 keeps `seed`; none is shared with a nearby seed's batch."""
    rows = np.arange(first, first + count, dtype=np.uint64)
    base = scramble(np.array([seed], np.uint64) ^ _ROWS_SALT)
    return np.where(rows == 0, np.uint64(seed), scramble(base + rows * _STEP))
