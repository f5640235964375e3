"""Wrappers for trainers that read the mask from the observation, and for agents that read and write text."""

import copy
import string
from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import RecordConstructorArgs
from gymnasium.vector.utils import batch_space

from card_envs import checks
from card_envs._replies import checked_reply, read_reply
from card_envs._util.limits import MAX_COUNT, MAX_TEXT
from card_envs._views import LEARNER, mask_space
from card_envs.engine.driver import PASSIVE
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import ParsedMove

__all__ = ["MaskInObservation", "TextEnv", "move_in", "read_reply"]

KEYS = ("observation", "action_mask")
LONGEST_PROMPT = 100_000


class MaskInObservation(gym.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Observations become dicts of the observation and the mask, under `keys`. It wraps a batch too."""

    def __new__(cls, env: Any = None, keys: Sequence[str] = KEYS) -> Any:
        return _BatchMaskInObservation(env, keys) if isinstance(env, gym.vector.VectorEnv) else super().__new__(cls)

    def __init__(self, env: Any, keys: Sequence[str] = KEYS) -> None:
        RecordConstructorArgs.__init__(self, keys=keys)
        super().__init__(env)
        self.keys = keys
        self.observation_space = _space_with_mask(keys, env.observation_space, env.action_space)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        return _with_mask(self.keys, observation, info["action_mask"]), info

    def step(self, action: Any) -> Any:
        observation, *results, info = self.env.step(action)
        return _with_mask(self.keys, observation, info["action_mask"]), *results, info


class _BatchMaskInObservation(gym.vector.VectorWrapper):
    def __init__(self, env: Any, keys: Sequence[str]) -> None:
        super().__init__(env)
        self.keys = keys
        self.single_observation_space = _space_with_mask(keys, env.single_observation_space, env.single_action_space)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def __len__(self) -> int:
        return self.num_envs

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        observations, infos = self.env.reset(seed=seed, options=options)
        batch: Any = self.env.unwrapped
        if not infos["_action_mask"].all():  # after a partial reset, Gymnasium's batches tell only of those games
            infos["action_mask"] = np.stack(batch.call("action_masks"))
        return _with_mask(self.keys, observations, infos["action_mask"]), infos

    def step(self, actions: Any) -> Any:
        observations, *results, infos = self.env.step(actions)
        if "final_obs" in infos:
            final, masks = infos["final_obs"], infos["final_info"]["action_mask"]
            if isinstance(final, np.ndarray):
                for row in np.flatnonzero(infos["_final_obs"]):
                    final[row] = _with_mask(self.keys, final[row], masks[row])
            else:  # one tensor for all the games
                infos["final_obs"] = _with_mask(self.keys, final, masks)
        return _with_mask(self.keys, observations, infos["action_mask"]), *results, infos


def _space_with_mask(keys: Sequence[str], observations: gym.Space[Any], actions: Any) -> gym.spaces.Dict:
    if not checks.is_list(keys) or len({checks.text("a key", key) for key in keys}) != 2 or len(keys) != 2:
        raise ValueError(f"keys must be two names, for the observation and the mask, not {checks.brief(keys)}")
    return gym.spaces.Dict({keys[0]: observations, keys[1]: mask_space(int(actions.n))})


def _with_mask(keys: Sequence[str], observation: Any, mask: Array) -> dict[str, Any]:
    return {keys[0]: observation, keys[1]: copy.deepcopy(mask)}  # an array or a tensor


class TextEnv(gym.Wrapper[str, Any, Any, Any], RecordConstructorArgs):
    """Observations are the game's `prompt()`, and actions are replies that name a move.

    With `rules`, each prompt starts with the rules in force.
    A reply that can't be read is explained in the next prompt, and the last of `tries` follows `on_illegal`.
    """

    def __init__(self, env: gym.Env[Any, Any], tries: int = 3, rules: bool = False) -> None:
        if not isinstance(env, gym.Env) or not hasattr(env.unwrapped, "ruleset"):
            raise ValueError(f"TextEnv wraps a single card-envs environment, not {checks.brief(env)}")
        RecordConstructorArgs.__init__(self, tries=tries, rules=rules)
        super().__init__(env)
        self.tries, self._failures = checks.whole("tries", tries, 1, MAX_COUNT), 0
        self.rules = checks.flag("rules", rules)
        self.observation_space = gym.spaces.Text(LONGEST_PROMPT, charset=string.printable)
        self.action_space = gym.spaces.Text(MAX_TEXT, min_length=0, charset=string.printable)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        info = self.env.reset(seed=seed, options=options)[1]
        self._failures = 0
        return self._prompt(), info

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        game, mask = self.get_wrapper_attr("game"), self.get_wrapper_attr("action_masks")()
        reply, complaint = checked_reply(action), ""
        try:  # the others can end an episode before the learner's first turn, and then any reply will do
            moves = [mask.argmax()] if game.done or game.is_out(LEARNER) else game.read(read_reply(reply))
        except ValueError as error:
            moves, complaint = [PASSIVE], f"Your last reply was not a legal move: {error}."
            self._failures += 1
            if self._failures < self.tries:
                info = {"action_mask": mask, "illegal_action": np.True_}
                return self._prompt(f"{complaint} Try again."), 0.0, False, False, info
            if self.get_wrapper_attr("table").strict:
                raise
            complaint += " A passive move was made for you."
        self._failures, total = 0, 0.0
        for order in moves:
            _, reward, terminated, truncated, info = self.env.step(ParsedMove(order))
            total += float(reward)
            if terminated or truncated:
                break
        return self._prompt(complaint), total, terminated, truncated, info

    def _prompt(self, remark: str = "") -> str:
        prompt = f"{self.get_wrapper_attr('game').prompt(LEARNER, self.rules)}\n{remark}".rstrip()
        return prompt.encode("ascii", "backslashreplace").decode()


def move_in(reply: str) -> str:
    """As `read_reply`, but a reply whose move can't be told gives "", which no game takes.

    >>> move_in("A pair of aces is ahead.\\n\\nMove: **raise 6**.")
    'raise 6'
    """
    checked_reply(reply)
    try:
        return read_reply(reply)
    except ValueError:
        return ""
