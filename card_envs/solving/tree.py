"""The public tree as a flat array, grown by a game's own rules. Its states hold dummy cards: ranges stand for them."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from card_envs._util.limits import MAX_SEATS
from card_envs.engine.driver import Rules, clear
from card_envs.engine.jit import Array, Record, kernel, record_dtype

NONE = -1  # for a move, a parent or a draw
CHANCE, END = -1, -2  # in place of the seat to move
MOST_MOVES = 32  # in a turn
LARGEST_WHOLE = 1_500_000  # nodes, whose solve takes about 2 GB
ROOT_SLOT = MAX_SEATS  # those before it hold the seats' ranges at the root

NODE = record_dtype(
    [
        ("parent", np.int32),
        ("first", np.int32),  # child; the others follow it, by rising move
        ("move", np.int32),  # that led here
        # A pass keeps its vectors on a stack, in which every node has a fixed place.
        ("slot", np.int16),
        ("range_slots", np.int16, MAX_SEATS),  # of each seat's last move
        ("depth", np.int16),
        ("children", np.int8),  # 0 at an end, and at a node that is still open
        # A game's `describe` writes the rest.
        ("draw", np.int8),  # the model's matrix for the move that led here, or NONE
        ("seat", np.int8),
        ("street", np.int8),
        ("board", np.int8),  # for the model's `meetings`
        ("in_hand", np.int8),
        # What each seat nets by giving up, and without or with the best hand if everyone calls from here on.
        ("fold", np.float32, MAX_SEATS),
        ("lose", np.float32, MAX_SEATS),
        ("win", np.float32, MAX_SEATS),
    ]
)


class PublicRules(NamedTuple):
    """What a tree needs of a game besides its `Rules`. A public move is a move as the other seats see it."""

    play: Callable[..., int]
    """(state, tables, move): make a public move, or deal a public card. Returns the model's draw, or NONE."""
    describe: Callable[..., None]
    """(state, node)"""
    list_moves: Callable[..., None]
    """(state, menu, moves): write the menu's public moves, in rising order."""
    public_move: Callable[..., int]
    """(state, move)"""
    hold: Callable[..., None]
    """(state, tables, hand): give these cards to the seat to move."""


class Kernels(NamedTuple):
    advance: Callable[..., None]
    list_moves: Callable[..., None]
    look: Callable[..., None]
    publish: Callable[..., None]


def compile_tree(rules: Rules, public: PublicRules) -> Kernels:
    play, describe, list_moves, public_move, hold = public
    observe, write_mask = rules.observe, rules.write_mask

    def advance(sources: Array, picks: Array, lines: Array, all_tables: Array, states: Array, nodes: Array) -> None:
        """Play each line from its pick of the sources."""
        for row in range(len(picks)):
            states[row], nodes[row].draw = sources[picks[row]], NONE
            for move in lines[row]:
                if move != NONE:
                    nodes[row].draw = play(states[row], all_tables[0], np.int64(move))
            describe(states[row], nodes[row])

    def list_all(states: Array, menus: Array, moves: Array) -> None:
        for row in range(len(states)):
            list_moves(states[row], menus[0], moves[row])

    def look(states: Array, picks: Array, hands: Array, all_tables: Array, observations: Array, masks: Array) -> None:
        """What the seat to move would see with each hand. It leaves the last in the state."""
        for row in range(len(picks)):
            state = states[picks[row]]
            hold(state, all_tables[0], hands[row])
            clear(observations[row])
            clear(masks[row])
            observe(state, all_tables[0], state.seat, observations[row])
            write_mask(state, masks[row])

    def publish(states: Array, moves: Array) -> None:
        """Replace a row of moves for each state by the public ones."""
        for row in range(len(states)):
            for place in range(moves.shape[1]):
                if moves[row, place] != NONE:
                    moves[row, place] = public_move(states[row], np.int64(moves[row, place]))

    return Kernels(*(kernel(function, about=play) for function in (advance, list_all, look, publish)))


@kernel
def _link(nodes: Array, size: int, rows: Array, moves: Array, picks: Array) -> None:
    start = size
    for pick in range(len(rows)):
        parent = nodes[rows[pick]]
        parent.first = size
        for move in moves[pick]:
            if move == NONE:
                continue
            child, picks[size - start] = nodes[size], pick
            parent.children += 1
            child.parent, child.move, child.depth = rows[pick], move, parent.depth + 1
            child.slot = parent.slot + parent.children  # its subtree is done with before its next sibling starts
            for seat in range(MAX_SEATS):
                child.range_slots[seat] = child.slot if seat == parent.seat else parent.range_slots[seat]
            size += 1


@kernel
def _follow(nodes: Array, rows: Array, moves: Array) -> None:
    for place in range(len(rows)):
        node, row, rows[place] = nodes[rows[place]], rows[place], NONE
        for child in range(node.first, node.first + node.children * (row != NONE)):
            if nodes[child].move == moves[place]:
                rows[place] = child


class Tree:
    """Node 0 is the root. A tree grows by `branch`, whole or wherever a search wants it to."""

    def __init__(self, game: Any, root: Array, room: int = 256) -> None:
        """`game` is its `Abstraction`, and `root` an array of one state."""
        self.game, self.root = game, root
        self._nodes, self.size = np.zeros(room, NODE), 1
        first = self._nodes[:1]
        self._advance(root, np.zeros(1, np.int64), np.zeros((1, 0), np.int32), first)
        first["parent"], first["move"], first["slot"], first["range_slots"] = NONE, NONE, ROOT_SLOT, range(MAX_SEATS)

    @property
    def nodes(self) -> Array:
        return self._nodes[: self.size]

    def grow(self, menu: Array) -> "Tree":
        """Give a new tree all the moves of the menu."""
        return self.grow_by(lambda rows, states: self.moves_at(states, menu))

    def grow_by(self, choose: Callable[[Array, Array], Array]) -> "Tree":
        """Level by level. `choose` gets open nodes and their states, and returns a row of moves or NONE for each."""
        first, states = 0, self.root
        while len(live := np.flatnonzero(self.nodes["seat"][first:] != END)):
            rows, first, states = first + live, self.size, states.take(live)
            moves = choose(rows, states)
            if self.size + np.count_nonzero(moves != NONE) > LARGEST_WHOLE:
                raise ValueError(f"the tree would have more than {LARGEST_WHOLE:,} nodes: give fewer sizes")
            states = self.branch(rows, states, moves)
        return self

    def moves_at(self, states: Array, menu: Array) -> Array:
        moves = np.full((len(states), MOST_MOVES), NONE, np.int32)
        self.game.kernels.list_moves(states, menu, moves)
        return moves

    def branch(self, rows: Array, states: Array, moves: Array) -> Array:
        """Give open nodes their children, at the end of the array. Returns the children's states."""
        picks = np.empty(np.count_nonzero(moves != NONE), np.int64)
        if (end := self.size + len(picks)) > len(self._nodes):
            earlier, self._nodes = self._nodes, np.zeros(2 * end, NODE)
            self._nodes.view(np.uint8)[: earlier.nbytes] = earlier.view(np.uint8)
        _link(self._nodes, self.size, rows, moves, picks)
        children, self.size = self._nodes[self.size : end], end
        return self._advance(states, picks, children["move"].copy().reshape(-1, 1), children)

    def follow(self, rows: Array, moves: Array) -> Array:
        """Each node's child for its move, or NONE where there is no such child or no node."""
        _follow(self._nodes, children := np.array(rows, np.int64), np.ascontiguousarray(moves, np.int32))
        return children

    def lines_to(self, rows: Array) -> Array:
        """The moves from the root to each node, after as many NONE as make the lines equally long."""
        moves, parents = self._nodes["move"], self._nodes["parent"]
        lines = np.empty((len(rows), self._nodes["depth"][rows].max(initial=0)), np.int32)
        for place in reversed(range(lines.shape[1])):
            lines[:, place], rows = moves[rows], parents[rows].clip(0)
        return lines

    def states_at(self, rows: Array) -> Array:
        """They are played again from the root, since keeping them would take more memory than all the rest."""
        return self._advance(self.root, np.zeros(len(rows), np.int64), self.lines_to(rows), np.empty(len(rows), NODE))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_nodes": self.nodes}  # without the room to grow

    def _advance(self, sources: Array, picks: Array, lines: Array, nodes: Array) -> Array:
        states = np.empty(len(picks), sources.dtype)
        self.game.kernels.advance(sources, picks, lines, self.game.ruleset.tables, states, nodes)
        return states


class Position:
    """A public line from the deal, and where it leads."""

    def __init__(self, game: Any, states: Array, parent: Any = None, move: int = NONE) -> None:
        """`states` is an array of one: the deal, or the parent's."""
        self.game, self.move = game, move
        self.parent: Position | None = parent
        self.line: tuple[int, ...] = (*parent.line, move) if parent else ()
        self.opening: Position = parent.opening if parent else self
        self._sources = states

    @functools.cached_property
    def _arrays(self) -> tuple[Array, Array]:
        states, nodes = np.empty(1, self._sources.dtype), np.zeros(1, NODE)
        lines = np.array([[self.move]], np.int32)
        self.game.kernels.advance(self._sources, np.zeros(1, np.int64), lines, self.game.ruleset.tables, states, nodes)
        return states, nodes

    @property
    def states(self) -> Array:
        return self._arrays[0]

    @functools.cached_property
    def state(self) -> Record:
        return self.states[0]

    @functools.cached_property
    def node(self) -> Record:
        return self._arrays[1][0]

    @functools.cached_property
    def seat(self) -> int:
        """Whose turn it is, or CHANCE, or END."""
        return int(self.node["seat"])

    @functools.cached_property
    def in_hand(self) -> list[int]:
        seats = int(self.node["in_hand"])
        return [seat for seat in range(MAX_SEATS) if seats >> seat & 1]

    @property
    def path(self) -> list["Position"]:
        """From the deal to here."""
        path = [self]
        while parent := path[-1].parent:
            path.append(parent)
        return path[::-1]

    def after(self, *moves: int) -> "Position":
        position = self
        for move in moves:
            position = Position(self.game, position.states, position, move)
        return position

    def new_tree(self, room: int = 256) -> Tree:
        return Tree(self.game, self.states, room)
