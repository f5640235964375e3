"""PettingZoo's AEC interface: a table of one game, with the caller in every seat."""

import copy
from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np

from card_envs import games
from card_envs._rendering import METADATA, make_renderer
from card_envs._table import Table
from card_envs._util import extras
from card_envs._views import all_or_nothing, mask_space, setup_for, spaces
from card_envs.engine.jit import Array
from card_envs.game import Game

with extras.needs("pettingzoo"):
    from pettingzoo import AECEnv

__all__ = ["CardAECEnv", "env"]


class CardAECEnv(AECEnv):
    """Seat `i` is the agent `player_i`. An agent terminates when it is out or the game ends: not on folding."""

    metadata = METADATA | {"is_parallelizable": False}

    def __init__(
        self,
        env_id: str,
        *,
        on_illegal: str = "replace",
        render_mode: str | None = None,
        setup: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        self.ruleset = ruleset = games.load(env_id, **options)
        self.metadata = {**self.metadata, "name": ruleset.env_id}
        self.table = Table(ruleset, 1, on_illegal, setup=setup)
        observations, actions, self.observation_fields = spaces(ruleset)
        seen = gym.spaces.Dict(observation=observations, action_mask=mask_space(ruleset.action_count))
        self.possible_agents = [f"player_{seat}" for seat in range(ruleset.players)]
        self.agents: list[str] = []
        self.action_spaces = {agent: copy.deepcopy(actions) for agent in self.possible_agents}  # each has a generator
        self.observation_spaces = {agent: copy.deepcopy(seen) for agent in self.possible_agents}
        self.render_mode = render_mode
        self._renderer = make_renderer(render_mode, self.table, viewer=None)
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._observations, self._masks = self.table.new_outputs()
        self._mover: str | None = None  # whose observation and mask those are

    @property
    def game(self) -> Game:
        """A copy of the game in progress, hidden cards and all."""
        self.table.check_ready()
        return self.table.game()

    def observation_space(self, agent: str) -> gym.spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gym.spaces.Discrete:
        return self.action_spaces[agent]

    @all_or_nothing
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """`options` is a setup, as for `new_game`. Other keys are ignored, which PettingZoo requires."""
        ours = {key: value for key, value in (options or {}).items() if key in self.ruleset.setup_keys}
        setup = setup_for(self.table, ours)
        if seed is not None:
            self.table.seed(seed)
        self.table.deal(setup, (self._observations, self._masks))
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {"illegal_action": False} for agent in self.agents}
        self._skip_agent_selection = None
        self._pass_turn()

    @all_or_nothing
    def step(self, action: Any) -> None:
        self.table.check_ready()
        if not self.agents:
            raise gym.error.ResetNeeded("every agent has left: call reset")
        table, mover = self.table, self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        table.run(np.array([self.ruleset.checked_action(action)], np.int64), self._observations, self._masks)
        _, terminated, truncated, illegal = table.result()
        if illegal:
            table.warn_of_illegal_action()

        paid, out = table.collect_rewards()[0].tolist(), table.state("out").item()
        self.infos[mover] = {"illegal_action": illegal}
        self._cumulative_rewards[mover] = 0.0
        for agent in self.agents:
            seat = self._seats[agent]
            self.rewards[agent] = paid[seat]
            self._cumulative_rewards[agent] += paid[seat]
            self.terminations[agent] = terminated or bool(out >> seat & 1)
            self.truncations[agent] = truncated  # even with `terminated`: RLlib sees an end only if all agree
        self._pass_turn()
        self._deads_step_first()

    def observe(self, agent: str) -> dict[str, Array]:
        """Only the agent whose move it is has any legal action."""
        self.table.check_ready()
        if agent == self._mover and not (self.terminations.get(agent, True) or self.truncations[agent]):
            return {"observation": self._observations[0].copy(), "action_mask": self._masks[0].copy()}
        observations = self.table.observations(self._seats[agent])
        return {"observation": observations[0], "action_mask": np.zeros_like(self._masks[0])}

    def render(self) -> Any:
        """What the selected agent may see."""
        return self._renderer(self.game, self._seats[self.agent_selection]) if self._renderer else None

    def close(self) -> None:
        """Nothing is held open."""

    def _pass_turn(self) -> None:
        self.agent_selection = self._mover = self.possible_agents[self.table.seats().item()]
        if self.render_mode == "human":
            self.render()


def env(env_id: str, **options: Any) -> CardAECEnv:
    """`options` are the game's, `on_illegal`, `render_mode` and `setup`."""
    return CardAECEnv(env_id, **options)
