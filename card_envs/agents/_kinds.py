"""The kinds of agent, and how each is asked."""

import random
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from card_envs import checks
from card_envs._util.probabilities import fault_in
from card_envs.engine._orders import as_array
from card_envs.engine.jit import Array
from card_envs.game import Game, Move, Step


class BatchAgent(Protocol):
    def __call__(self, observations: Array, masks: Array) -> Any:
        """An action for each row."""


class MemoryAgent(Protocol):
    def act_with_memory(self, observations: Array, masks: Array, ids: Array, starts: Array) -> Any:
        """An action for each row. An id names one seat of one game; `starts` marks its first decision in an episode."""


class GameAgent(Protocol):
    def choose(self, game: Game) -> Move:
        """One move. All that the seat can't see in `game` has been dealt anew.

        In its place an agent may have `strategy(game)`, which gives a chance for each move, or `new_player()`, which
        makes an object with either method for one seat of one episode. That object may have `deal_ended(deal)`.
        """


class SeenDeal(NamedTuple):
    """A finished hand or game, as one seat saw it."""

    seat: int
    history: list[tuple[int, str]]
    """All its moves, as `Game.history` gives them."""
    shown: dict[int, str]
    """By seat, the cards of the showdown, if there was one."""
    rewards: list[float]
    """What this deal paid each seat."""

    @classmethod
    def of(cls, seat: int, start: Game, last: Step) -> "SeenDeal":
        before, move, after = last
        public = before.ruleset.public_text(before.state, move) if before.seat != seat else None
        history = [*before.history(seat), (before.seat, public or before.move_text(move))]
        rewards = [end - begin for begin, end in zip(start.returns, after.returns, strict=True)]
        return cls(seat, history, after.ruleset.shown(after.state), rewards)


# The first that an agent has counts.
METHODS = {
    "new_player": GameAgent,
    "act_with_memory": MemoryAgent,
    "choose": GameAgent,
    "__call__": BatchAgent,
    "strategy": GameAgent,
}


def kind_of(agent: Any) -> type | None:
    agent = getattr(agent, "_wrapped", agent)
    return next((kind for method, kind in METHODS.items() if hasattr(agent, method)), None)


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except StopIteration as error:  # any loop above us would take it for its own end
        raise RuntimeError("an agent raised StopIteration") from error


def strategy_of(agent: Any, game: Game) -> Mapping[Move, float]:
    strategy = call(agent.strategy, game)
    try:
        chances = np.array([*strategy.values()], float).reshape(len(strategy))
    except (AttributeError, TypeError, ValueError):
        raise ValueError(
            f"an agent's strategy must be a dict of moves and chances, not {checks.brief(strategy)}"
        ) from None
    if cause := fault_in(chances):
        raise ValueError(f"the chances of the agent's strategy {cause}")
    return strategy


def drawn_from(strategy: Mapping[Move, float], seed: int) -> Move:
    return random.Random(f"move {seed}").choices([*strategy], [*strategy.values()])[0]  # unlike the seed's deal


class Seated:
    """An agent with its kind settled. Tables and the console ask through this, and give it only what its seat sees."""

    def __init__(self, agent: Any) -> None:
        self.agent, self.kind = agent, kind_of(agent)
        self.learns = hasattr(agent, "new_player")
        self.players: dict[tuple[int, int], Any] = {}
        """What `new_player` has made, by the game's row in its batch and the seat."""
        self._started: set[int] = set()

    def episode_began(self, seat: int, row: int = 0) -> None:
        """Needless where a `Seated` lasts for one episode."""
        if self.learns:
            self.players.pop((row, seat), None)
            self._player(seat, row)

    def deal_ended(self, seat: int, start: Game, last: Step, row: int = 0) -> None:
        """Tell the seat's player what it saw of the deal that began at `start`."""
        if self.learns and not start.is_out(seat) and hasattr(player := self._player(seat, row), "deal_ended"):
            call(player.deal_ended, SeenDeal.of(seat, start, last))

    def actions(self, observations: Array, masks: Array, ids: Array, starts: Array) -> Array:
        if self.kind is MemoryAgent:
            answer = call(self.agent.act_with_memory, observations, masks, ids, starts)
        else:
            answer = call(self.agent, observations, masks)
        actions = as_array("an agent's actions", answer)
        if actions.shape != ids.shape:
            raise ValueError(f"an agent's actions must have the shape {ids.shape}, not {actions.shape}")
        return actions

    def view(self, game: Game, seed: int) -> Game:
        return _view_of(self.agent, game, seed)

    def move(self, game: Game, seed: int, row: int = 0) -> Move:
        """One decision, from any kind of agent. For one with memory, a `Seated` lasts for one episode of one game."""
        if self.kind is GameAgent:
            player = self._player(game.seat, row) if self.learns else self.agent
            if hasattr(player, "choose"):
                return call(player.choose, _view_of(player, game, seed))
            return drawn_from(strategy_of(player, _view_of(player, game, seed)), seed)
        ids, starts = np.array([game.seat]), np.array([game.seat not in self._started])
        self._started.add(game.seat)
        return self.actions(game.observation()[None], game.action_mask()[None], ids, starts).item()

    def _player(self, seat: int, row: int) -> Any:
        if (row, seat) not in self.players:
            player = call(self.agent.new_player)
            if not (hasattr(player, "choose") or hasattr(player, "strategy")):
                made = checks.brief(getattr(player, "_wrapped", player))
                raise ValueError(f"`new_player` must return an object with `choose` or `strategy`, not {made}")
            self.players[row, seat] = player
        return self.players[row, seat]


def _view_of(agent: Any, game: Game, seed: int) -> Game:
    return game if getattr(agent, "_never_peeks", False) else game.resample(game.seat, seed)
