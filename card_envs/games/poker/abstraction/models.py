"""Poker's models of the cards, put together from the tables."""

import functools
from dataclasses import dataclass

import numpy as np

from card_envs.engine.jit import Array
from card_envs.engine.lanes import LANES
from card_envs.games.poker.abstraction import classes, draws, names
from card_envs.games.poker.abstraction.classes import EXAMPLES, FINE, WAYS
from card_envs.solving.model import Model, Partition


@dataclass(frozen=True, eq=False)
class Drawing(Model):
    """A fine model, with the discards that it was made for."""

    discards: Array | None = None


def partition(groups: Array, size: int) -> Partition:
    return Partition(groups, classes.load()[0].shares, size)


def _fine(discards: Array, matrices: Array) -> Drawing:
    model = Model.of(partition(np.tile(np.arange(FINE), (2, 1)), FINE), matrices)
    return Drawing(**vars(model), discards=discards)


@functools.cache
def known(kind: int) -> Drawing:
    return _fine(draws.known_discards(kind), draws.load()[kind])


def drawing_like(chances: Array) -> Drawing:
    """For an agent with these chances of each discard for the typical hands."""
    for kind in (draws.ADVISED, draws.COUNTED):
        if draws.explains(kind, chances, typical()[0]):
            return known(kind)
    discards = draws.discards_like(chances, typical()[0])
    return _fine(discards, draws.matrices_for(discards, draws.SAMPLES_FOR_AN_AGENT))


def grouped(groups: Array, fine: Model) -> Model:
    """A model with one run of lanes."""
    lanes = partition(groups, LANES)
    into = [np.eye(LANES)[groups[draw // WAYS]] for draw in range(len(fine.forward))]
    matrices = [
        lanes.average(0, matrix @ ends, lanes.shares[0]) for matrix, ends in zip(fine.forward, into, strict=True)
    ]
    return Model.of(lanes, np.nan_to_num(matrices))


@functools.cache
def solvers() -> Model:
    return grouped(np.take_along_axis(names.lanes_of_names(), classes.load()[0].named, axis=1), known(draws.BEST))


def typical() -> Array:
    return classes.load()[0].examples[..., EXAMPLES // 2].copy()


@functools.cache
def stand_ins(encoder: str) -> Array:
    """Of each class that the encoder reads, the fine class in the middle."""
    table, found = classes.load()[0], np.zeros((2, FINE), int)
    for stage, coarse in enumerate(classes.read_by(encoder)):
        for number in np.unique(coarse):
            members = np.flatnonzero(coarse == number)
            below = table.shares[stage, members].cumsum()
            found[stage, members] = members[np.searchsorted(below, below[-1] / 2)]
    return found
