"""A best response against the poker agent itself, on real deals, with a control variate.

The control is what the same deal pays when the tree's copy of the agent, a table of chances by class, sits in for it
and mixes its moves with the same random numbers. The copy is so quick that its mean can be taken from many more deals.
That mean, plus the mean difference between the agent and its copy, is unbiased however poor the copy is.
"""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from card_envs._table import Table
from card_envs.agents._asking import moves_of
from card_envs.engine import rng
from card_envs.engine.driver import SKIP
from card_envs.engine.jit import Array
from card_envs.engine.state import LIVE
from card_envs.evaluation._best_response import BestResponse
from card_envs.evaluation._intervals import Sample
from card_envs.games.poker.abstraction import classes, playouts
from card_envs.games.poker.abstraction.public import public_move
from card_envs.games.poker.cards import DISCARD_SIZES
from card_envs.games.poker.state import ACTIONS, FOLD
from card_envs.solving.asking import ByProbabilities
from card_envs.solving.response import Response
from card_envs.solving.tree import NONE

DEALS_PER_CHUNK, DEALS_PER_SLOW_CHUNK, COPIES_PER_CHUNK = 4096, 256, 65_536
AGENTS_SHARE = 0.6  # of the time; the rest goes to its copy
AS_IN_A_TREE = np.argsort([*DISCARD_SIZES, *range(FOLD, ACTIONS)], kind="stable")  # the actions by rising public move


class Played(NamedTuple):
    nets: Array
    last_nodes: Array
    left_plan: Array
    """Whether the response had to move where it had no plan."""


class Measured(NamedTuple):
    mean: float
    ci95: tuple[float, float]
    hands: int
    unplanned: float
    """The share of them that left the plan."""
    tallies: list[Array]
    """For each response, like its `outcomes`."""


def measure(player: BestResponse, hands: int, copies: int, seed: int, progress: Callable[[float], None]) -> Measured:
    """Each deal is played by every response. For each one against the agent, `copies` more go against its copy."""
    responses = player.responses
    extremes = np.array([-1, 1]) * max(-response.tree.nodes["lose"].min() for response in responses)
    deals, unplanned, gaps, controls = -(-hands // len(responses)), 0, [], []
    tallies = [np.zeros((2, response.tree.size)) for response in responses]

    def chunks(first: int, count: int, size: int, done: float, share: float) -> Iterator[Array]:
        for start in range(0, count, size):
            progress(done + share * start / count)
            yield rng.spread(seed, min(size, count - start), first + start)

    size = DEALS_PER_CHUNK if isinstance(player.asker, ByProbabilities) else DEALS_PER_SLOW_CHUNK
    for seeds in chunks(0, deals, size, 0, AGENTS_SHARE):
        differences = []
        for response, tally in zip(responses, tallies, strict=True):
            nets, ends, left_plan = against_agent(player, response, seeds)
            np.add.at(tally[0], ends, 1 / deals)
            np.add.at(tally[1], ends, nets / deals)
            unplanned += int(left_plan.sum())
            differences.append(nets - against_copy(player, response, seeds))
        gaps.append(Sample.of(np.column_stack(differences), extremes))
    for seeds in chunks(deals, deals * copies, COPIES_PER_CHUNK, AGENTS_SHARE, 1 - AGENTS_SHARE):
        controls.append(Sample.of(np.column_stack([against_copy(player, each, seeds) for each in responses]), extremes))

    parts, hands = [functools.reduce(Sample.merged, each) for each in (gaps, controls)], deals * len(responses)
    mean = sum(part.mean for part in parts)
    below, above = np.hypot(*(np.subtract(part.interval(len(responses)), part.mean) for part in parts)).tolist()
    return Measured(mean, (mean - below, mean + above), hands, unplanned / hands, tallies)


def against_copy(player: BestResponse, response: Response, seeds: Array) -> Array:
    nets, opening = np.empty(len(seeds)), response.position
    discards = player.asker.model(opening).discards  # type: ignore[attr-defined]
    cards = classes.load(), discards, player.ruleset.tables, opening.states.repeat(2)
    playouts.play_out(response.tree.nodes, response.weights, response.hero, *cards, seeds, nets)
    return nets


def against_agent(player: BestResponse, response: Response, seeds: Array) -> Played:
    abstraction, tree, hero = player.asker.abstraction, response.tree, response.hero
    table = Table(abstraction.ruleset, len(seeds), "raise")
    (nodes, last_nodes), left_plan = np.zeros((2, len(seeds)), np.int64), np.zeros(len(seeds), bool)
    outputs, moves_made = table.new_outputs(), 0
    table.keep_histories()
    table.seed(seeds)
    table.deal({"button": abstraction.leader(response.position)}, outputs)
    while len(rows := np.flatnonzero(table.state("status") == LIVE)):
        states, moves = table.states(rows), np.empty(len(rows), np.int32)
        is_heros = states["seat"] == hero
        playouts.plan_moves(
            tree.nodes, response.weights, np.where(is_heros, nodes[rows], NONE), classes.load(), states, moves
        )
        left_plan[rows] |= is_heros & (moves == NONE)
        if len(asked := rows[moves == NONE]):
            moves[moves == NONE] = _agents_moves(
                player, table, outputs, asked, playouts.uniform_for(seeds[asked], moves_made)
            )
        orders = np.full(len(seeds), SKIP)
        orders[rows], moves_made = moves, moves_made + 1
        table.run(orders, *outputs)
        abstraction.kernels.publish(states, moves.reshape(-1, 1))
        nodes[rows] = tree.follow(nodes[rows], moves)
        np.copyto(last_nodes, nodes, where=nodes != NONE)
    return Played(table.state("returns")[:, hero], last_nodes, left_plan)


def _agents_moves(
    player: BestResponse, table: Table, outputs: tuple[Array, Array], rows: Array, uniforms: Array
) -> Array:
    asker = player.asker
    if isinstance(asker, ByProbabilities):
        observations, masks = (output.take(rows, axis=0) for output in outputs)
        chances = asker.chances(observations, masks, lambda row: asker.abstraction.position_of(table.game(rows[row])))
        return AS_IN_A_TREE[_fallen_on((chances * masks)[:, AS_IN_A_TREE], uniforms)]
    picked = np.empty(len(rows), np.int64)
    for place, row in enumerate(rows.tolist()):
        game = table.game(row)
        strategy = moves_of(player.target, player.seated.view(game, hash((game.seed, place, uniforms[place])) % 2**64))
        moves = sorted(strategy, key=lambda move, state=game.state: public_move(state, move))  # type: ignore[misc]
        chances = np.array([[strategy[move] for move in moves]])
        picked[place] = moves[_fallen_on(chances, uniforms[[place]]).item()]
    return picked


def _fallen_on(chances: Array, uniforms: Array) -> Array:
    totals = chances.cumsum(axis=1, dtype=float)
    return (totals > uniforms[:, None] * totals[:, -1:]).argmax(axis=1)
