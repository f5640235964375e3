"""The compiled loops that drive a batch of any game: the caller's moves, then the bots' replies."""

import functools
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from card_envs._util.limits import MAX_SEATS
from card_envs.engine import rng
from card_envs.engine.bits import count, has, nth
from card_envs.engine.jit import Array, Record, kernel, record_dtype, rule
from card_envs.engine.lanes import LANES, nonzeros
from card_envs.engine.state import LIVE, TERMINATED, TRUNCATED

# An order to a game is a move (0 or more), or one of these.
SKIP = -1
DEAL = -2
PROCEED = -3  # let the bot whose turn it is play
PASSIVE = -4  # make the passive move in place of an illegal one

# A seat is taken by a compiled bot (0 or more), or by one of these.
CALLER = -1  # whoever calls `step`
PYTHON = -2  # an agent that the table asks
NETWORK = -3  # a policy that plays inside the kernel; in a game that pauses, the table asks it like any agent
RANDOM_BOT = 0  # every game has it; a game numbers its own bots from 1

NOBODY = -1

JOURNAL_MOVES = 256

REPORT = np.dtype(
    [
        ("reward", np.float64),  # the hero's
        ("terminated", np.bool_),
        ("truncated", np.bool_),
        ("illegal", np.bool_),  # the order was a masked-out action
        ("pending", np.bool_),  # the game waits for someone other than the caller, or to PROCEED
        ("seat", np.int8),  # whose observation and mask were written
        ("first", np.bool_),  # for a Python agent: this is the seat's first decision in the episode
        ("uniform", np.float64),  # for a Python agent that samples: a number in [0, 1) from the game's own stream
    ],
    align=True,
)
REPORT_RESULTS = struct.Struct("d???")  # its first four fields


class Bot(NamedTuple):
    kind: int
    effort: int = 0  # the N of a spec like `advisor:N`


def slot_dtype(state: np.dtype[Any], most_actions: int) -> np.dtype[Any]:
    """A game together with who plays it. The rules see only `game`."""
    fields = [
        ("game", state),
        ("efforts", np.int32, MAX_SEATS),  # a bot's N, or the number of a network's first layer
        ("steps", np.int32),  # the caller's, in this episode
        ("step_limit", np.int32),  # 0 for none
        ("last_move", np.int32),  # of the last order; PROCEED if it led to none
        ("burst", np.int32),  # the most moves that one order leads to; 0 for no limit
        ("takers", np.int8, MAX_SEATS),
        ("hero", np.int8),  # the seat whose episode this is, or NOBODY
        ("asked", np.int8),  # the seats in which a Python agent has been asked in this episode
        ("opening", np.bool_),  # the caller hasn't seen this episode yet
        ("watched", np.bool_),  # stop after every move
        ("mask", np.int8, most_actions),
    ]
    return record_dtype(fields)


@functools.cache  # numba compares equal types field by field on every call, unless they are one object
def journal_dtype(slot: np.dtype[Any]) -> np.dtype[Any]:
    """The deal in progress, for histories. A game pauses when `moves` is full, and then writes it from the start."""
    return record_dtype([("dealt", slot), ("move_count", np.int64), ("moves", np.int32, JOURNAL_MOVES)])


@dataclass(frozen=True)
class Rules:
    """The compiled side of a game. `tables` is the game's record of look-up tables."""

    begin: Callable[..., None]
    """(state, tables): start an episode."""
    play: Callable[..., None]
    """(state, tables, move): make a legal move. Moves beyond the action space are the game's own to define."""
    write_mask: Callable[..., None]
    """(state, mask): set the legal actions in a mask of zeros."""
    passive_move: Callable[..., int]
    """(state): the legal move that replaces a masked-out action."""
    observe: Callable[..., None]
    """(state, tables, seat, observation): fill in an observation of zeros."""
    bot_at_table: Callable[..., int]
    """(state, tables, kind, effort): a bot's move, from what its seat may see."""
    bot_from_observation: Callable[..., int]
    """(observation, mask, tables, kind, effort, streams): the same bot's action."""
    idle_action: int = 0
    """The only action on offer when there is nothing to decide."""


@dataclass(frozen=True)
class Kernels:
    rules: Rules
    step_one: Callable[..., bool]
    """The rule that every back end calls for each game: carry out its order, and let bots and networks reply.

    Returns whether the game is pending. `observations`, `masks` and `journals` may have no rows; then they aren't
    written.
    """
    run: Callable[..., int]
    look: Callable[..., None]
    decide: Callable[..., None]


@rule
def clear(row: Array) -> None:
    for index in range(len(row)):
        row[index] = 0


@rule
def copy_row(source: Array, target: Array, size: int) -> None:
    for index in range(size):
        target[index] = source[index]


@rule
def random_action(mask: Array, streams: rng.Streams) -> int:
    legal = 0
    for action in range(len(mask)):
        legal += mask[action] != 0
    skip = rng.below(streams, rng.BOTS, legal)
    chosen = 0
    for action in range(len(mask)):  # without a branch, which the processor could never predict
        skip -= mask[action] != 0
        chosen += skip >= 0
    return chosen if legal else 0


@rule
def start(slot: Record) -> None:
    game = slot.game
    game.seed = rng.start_episode(game.streams)
    game.status = LIVE
    game.out = 0
    for seat in range(MAX_SEATS):
        game.returns[seat] = game.unpaid[seat] = 0.0
    slot.steps = slot.asked = 0
    slot.opening = True


@rule
def open_journal(journal: Record, slot: Record) -> None:
    journal.dealt = slot
    journal.move_count = 0


@rule
def note_move(journal: Record, slot: Record) -> bool:
    """Add the last move, or turn to the deal that it led to. Returns whether the journal is full."""
    if slot.game.status == LIVE and slot.game.streams[rng.DEALS] != journal.dealt.game.streams[rng.DEALS]:
        open_journal(journal, slot)
        return False
    journal.moves[journal.move_count % JOURNAL_MOVES] = slot.last_move
    journal.move_count += 1
    return journal.move_count % JOURNAL_MOVES == 0


@rule
def hero_of(slot: Record) -> int:
    return slot.hero & 7  # as an index it needs no check, and NOBODY becomes a seat that is never out


@rule
def hero_is_out(slot: Record) -> bool:
    return has(slot.game.out, hero_of(slot))


@rule
def is_over(slot: Record) -> bool:
    return (slot.game.status != LIVE) | hero_is_out(slot)


@rule
def report_step(slot: Record, report: Record) -> None:
    """Tell the caller how its step went. What happened before its first turn is told with its first step."""
    game = slot.game
    report.reward = 0.0
    report.terminated = report.truncated = False
    if slot.opening:
        slot.opening = False
        return
    slot.steps += 1
    report.terminated = (game.status == TERMINATED) | hero_is_out(slot)
    report.truncated = (not report.terminated) & ((game.status == TRUNCATED) | (slot.steps == slot.step_limit))
    if slot.hero != NOBODY:
        report.reward = game.unpaid[hero_of(slot)]
        game.unpaid[hero_of(slot)] = 0.0


def compile_step(
    rules: Rules, ask_network: Callable[..., int] | None = None
) -> tuple[Callable[..., bool], Callable[..., int]]:
    """`step_one` and its loop on the CPU. Networks are compiled in only where they are seated."""
    begin, play, write_mask, passive_move = rules.begin, rules.play, rules.write_mask, rules.passive_move
    observe, bot_at_table, idle_action = rules.observe, rules.bot_at_table, rules.idle_action

    @rule
    def show_turn(slot: Record, report: Record, paused: bool) -> bool:
        """Write the mask and the report. Returns whether the game is pending."""
        game, mask = slot.game, slot.mask
        clear(mask)
        if is_over(slot):
            mask[idle_action] = 1
            seat, pending = game.seat if slot.hero == NOBODY else slot.hero, False
        else:
            write_mask(game, mask)
            seat, pending = game.seat, paused or slot.takers[game.seat] != CALLER
        report.seat, report.pending = seat, pending
        if not pending:
            report_step(slot, report)
        elif slot.takers[seat] < CALLER:
            report.uniform = rng.uniform(game.streams, rng.BOTS)
            report.first = not has(slot.asked, seat)
            slot.asked |= 1 << seat
        return pending

    @rule
    def step_one(
        row: int,
        move: int,
        slots: Array,
        journals: Array,
        reports: Array,
        tables: Record,
        observations: Array,
        masks: Array,
        networks: Any,
    ) -> bool:
        if move == SKIP:
            return False
        slot, report = slots[row], reports[row]
        game, mask, actions = slot.game, slot.mask, masks.shape[1]

        illegal = report.illegal = move == PASSIVE or (0 <= move < actions and mask[move] == 0)
        if illegal and not is_over(slot):
            move = passive_move(game)
        if move == DEAL:
            start(slot)
            begin(game, tables)
            if len(journals):
                open_journal(journals[row], slot)

        slot.last_move = PROCEED
        made, paused, hero = int(move == DEAL), False, 1 << hero_of(slot)
        while True:
            while not (paused or game.status | game.out & hero):  # `is_over`, in fewer instructions
                if move < 0:
                    turn = np.uint8(game.seat)  # unsigned indices need no checks
                    bot = slot.takers[turn]
                    if bot < 0 or (made and slot.watched):
                        break
                    if bot == RANDOM_BOT:
                        clear(mask)
                        write_mask(game, mask)
                        move = random_action(mask, game.streams)
                    else:
                        move = bot_at_table(game, tables, bot, slot.efforts[turn])
                play(game, tables, move)
                slot.last_move = move
                move, made = PROCEED, made + 1
                paused = len(journals) > 0 and note_move(journals[row], slot)
                paused |= made == slot.burst

            pending = show_turn(slot, report, paused)
            if len(masks) == 0:
                return pending
            seat, observation, mask_out = report.seat, observations[row], masks[row]
            clear(observation)
            observe(game, tables, seat, observation)
            if actions == len(mask):  # as nearly always; a length that the compiler knows needs no loop
                copy_row(mask, mask_out, len(mask))
            else:
                copy_row(mask, mask_out, actions)

            if ask_network is None:
                return pending
            if not pending or paused or slot.watched or slot.takers[seat] != NETWORK:
                return pending
            move = ask_network(networks, slot.efforts[seat], tables, observation, mask_out, report.uniform)
            if move < 0 or mask[move] == 0:  # its outputs overflowed
                if slot.burst:  # the table will ask it again, and raise the error
                    return pending
                move = passive_move(game)

    def run(
        slots: Array,
        journals: Array,
        reports: Array,
        all_tables: Array,
        orders: Array,
        observations: Array,
        masks: Array,
        *networks: Array,
    ) -> int:
        """Returns how many games are pending."""
        pending = 0
        for row in range(len(slots)):
            pending += step_one(
                row, orders[row], slots, journals, reports, all_tables[0], observations, masks, networks
            )
        return pending

    run.__name__ += "_with_networks" if ask_network else ""
    return step_one, kernel(run, about=play, disjoint=True, at_once=True)


def compile_rules(rules: Rules) -> Kernels:
    """Make a game's kernels. Each compiles when it is first called."""
    observe, bot_from_observation = rules.observe, rules.bot_from_observation

    def look(slots: Array, all_tables: Array, seat: int, observations: Array) -> None:
        """Write what `seat` sees in each game into rows of zeros."""
        for row in range(len(slots)):
            observe(slots[row].game, all_tables[0], seat, observations[row])

    def decide(
        observations: Array, masks: Array, all_tables: Array, kind: int, effort: int, streams: Array, actions: Array
    ) -> None:
        """Write a bot's action for each observation."""
        width, quick = masks.shape[1], 0
        if kind == RANDOM_BOT and width < LANES:  # `random_action`, but far faster; it reads past the end of a row
            quick = max(len(masks) - LANES // width, 0)
        for row in range(quick):
            legal = nonzeros(masks[row], 0) & ~(-1 << width)
            skip = rng.below(streams, rng.BOTS, count(legal))
            actions[row] = nth(legal, skip) if legal else 0
        for row in range(quick, len(observations)):
            if kind == RANDOM_BOT:
                actions[row] = random_action(masks[row], streams)
            else:
                actions[row] = bot_from_observation(observations[row], masks[row], all_tables[0], kind, effort, streams)

    others = (kernel(each, about=rules.play, disjoint=True, at_once=True) for each in (look, decide))
    return Kernels(rules, *compile_step(rules), *others)
