"""The network of a live Stable-Baselines3 model as a `Policy`, or a refusal if ours would choose differently."""

import copy
import functools
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import gymnasium as gym
import numpy as np

from card_envs import checks, games
from card_envs._util import extras
from card_envs.agents import make_agent, ruleset_of
from card_envs.agents._sb3_zip import was_normalized
from card_envs.engine.ruleset import Ruleset
from card_envs.policy import ACTIVATIONS, Layer, Policy, Scaling
from card_envs.sb3._vec_env import make_vec_env

with extras.needs("train"):
    import torch
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
    from stable_baselines3.common.torch_layers import FlattenExtractor
    from stable_baselines3.common.vec_env import VecEnvWrapper, VecMonitor, VecNormalize, VecVideoRecorder

KINDS = {getattr(torch.nn, kind): name for name, kind in ACTIVATIONS.items()}
PROBES = 64


def export(
    model: Any,
    path: str | os.PathLike[str],
    env_id: str | None = None,
    *,
    sample: bool | None = None,
    normalizer: VecNormalize | None = None,
    **options: Any,
) -> None:
    """Write the MlpPolicy of a (Maskable)PPO or A2C model as a policy file, or raise a ValueError that says why not.

    The game and the `VecNormalize` are those of the model's environment. For a model without one, give `env_id`, the
    `options` that shaped its observations, and its `normalizer`. `sample` says whether the policy draws its moves by
    their chances or takes the likeliest; by default it draws them in games with hidden cards.
    """
    try:
        policy = _to_policy(model, _checked_network(model), _ruleset(model, env_id, options), sample, normalizer)
    except ValueError as error:
        raise ValueError(f"can't export this model: {error}") from None
    policy.save(path)


def policy_at(ruleset: Ruleset, model: Any) -> Policy:
    """As a zip is, a model without an environment is taken to be for the table's own options."""
    return _to_policy(model, _checked_network(model), _ruleset(model, ruleset.env_id, {}, ruleset), None, None)


def _to_policy(
    model: Any, network: Any, ruleset: Ruleset, sample: bool | None, normalizer: VecNormalize | None
) -> Policy:
    hidden = list(network.mlp_extractor.policy_net)
    policy = Policy.of(
        ruleset,
        [_layer(part) for part in [*hidden[::2], network.action_net]],
        _activation(hidden[1::2]),
        ruleset.hidden_information if sample is None else checks.flag("sample", sample),
        settings={"algorithm": type(model).__name__, "steps": int(model.num_timesteps)},
    )
    policy.check_fits(ruleset)
    _check_same_chances(policy, network)
    _check_wrappers(model.get_env(), ruleset)
    return replace(policy, scaling=_scaling(model, normalizer))


def _checked_network(model: Any) -> Any:
    if not isinstance(model, BaseAlgorithm):
        raise ValueError(f"it must be a Stable-Baselines3 algorithm, not a {type(model).__name__}")
    # torch.compile puts a module around the policy.
    network: Any = next(part for part in model.policy.modules() if isinstance(part, BasePolicy))
    stock = next((kind for kind in (ActorCriticPolicy, MaskableActorCriticPolicy) if isinstance(network, kind)), None)
    if stock is None or type(network).predict is not stock.predict:
        raise ValueError(f"it needs the MlpPolicy of PPO, MaskablePPO or A2C, not {type(network).__name__}")
    if type(network.pi_features_extractor) is not FlattenExtractor:
        raise ValueError(f"it has its own features extractor, {type(network.pi_features_extractor).__name__}")
    if not isinstance(getattr(network.mlp_extractor, "policy_net", None), torch.nn.Sequential):
        raise ValueError(f"it has its own network, {type(network.mlp_extractor).__name__}")
    if not isinstance(network.action_space, gym.spaces.Discrete) or len(network.observation_space.shape or ()) != 1:
        raise ValueError("its spaces are not those of a card-envs game")
    return network


def _ruleset(model: Any, env_id: str | None, options: Mapping[str, Any], assumed: Ruleset | None = None) -> Ruleset:
    env = model.get_env()
    try:
        trained_on = ruleset_of(env)
        altered = any(env.env_is_wrapped(gym.ObservationWrapper) + env.env_is_wrapped(gym.ActionWrapper))
    except (ValueError, AttributeError, EOFError, OSError):  # it has none, a foreign one, or closed subprocesses
        if env_id is None:
            raise ValueError("it has no open card-envs environment, so name its game with env_id") from None
        return assumed or games.load(env_id, **options)
    if altered:
        raise ValueError("a Gymnasium wrapper stands between it and the game's observations or actions")
    named = games.load(env_id or trained_on.env_id)
    if named.kernels is not trained_on.kernels:  # games that share their rules can share a policy
        raise ValueError(f"its environment is {trained_on.env_id}, not {named.env_id}")
    return games.load(named.env_id, **trained_on.options | dict(options))


def _layer(part: torch.nn.Module) -> Layer:
    if type(part) is not torch.nn.Linear:
        raise ValueError(f"it has a {type(part).__name__} where a Linear layer belongs")
    bias = torch.zeros(part.out_features) if part.bias is None else part.bias
    return Layer(*(tensor.detach().cpu().float().numpy().copy() for tensor in (part.weight, bias)))


def _activation(parts: list[Any]) -> str:
    kinds = {type(part) for part in parts} or {torch.nn.Tanh}  # without hidden layers, none is ever applied
    if len(kinds) > 1 or not kinds <= KINDS.keys():
        names = " and ".join(sorted(kind.__name__ for kind in kinds))
        raise ValueError(f"its activation must be Tanh or ReLU throughout, not {names}")
    return KINDS[kinds.pop()]


def _check_same_chances(policy: Policy, network: Any) -> None:
    """Catches what the layers don't show, such as a subclass that rescales its inputs."""
    probes = np.random.default_rng(0).random((PROBES, policy.shape[0]), np.float32)
    with torch.no_grad():
        theirs = network.get_distribution(torch.as_tensor(probes, device=network.device)).distribution.logits.cpu()
    ours = torch.log_softmax(torch.as_tensor(policy.logits(probes)), dim=1)
    played = ours[range(PROBES), network.predict(probes, deterministic=True)[0]]
    close = functools.partial(torch.allclose, rtol=0, atol=1e-5 * (1 + float(ours.abs().max())))
    if not (close(ours, theirs.float()) and close(played, ours.amax(dim=1))):
        raise ValueError(f"{type(network).__name__} computes something other than its layers in a row")


def _check_wrappers(env: Any, ruleset: Ruleset) -> None:
    """One `VecNormalize` goes into the file. Any other wrapper must pass observations and actions on as they are."""
    known: set[type] = {VecNormalize, VecMonitor, VecVideoRecorder}  # these need no trial
    while isinstance(env, VecEnvWrapper):
        if not any(_acts_as(env, kind) for kind in known) and not _is_transparent(env, ruleset):
            raise ValueError(f"the wrapper {type(env).__name__} changes the game's observations or actions")
        if isinstance(env, VecNormalize):
            known.discard(VecNormalize)
        env = env.venv


def _acts_as(wrapper: Any, kind: type) -> bool:
    """Whether it is of that kind, and inherits all of its methods that touch observations or actions."""
    methods = [name for name in dir(kind) if re.search("obs|step|reset", name)]
    return isinstance(wrapper, kind) and all(getattr(type(wrapper), name) is getattr(kind, name) for name in methods)


class _Inert:
    """In place of a file, a lock or a logger, or a collection of them: it takes any call, and does nothing."""

    def __call__(self, *arguments: Any, **named: Any) -> "_Inert":
        return self

    __getattr__ = __getitem__ = __setitem__ = __enter__ = __call__

    def __exit__(self, *error: Any) -> None:
        pass

    def __iter__(self) -> Iterator[Any]:
        return iter(())


def _is_transparent(wrapper: Any, ruleset: Ruleset) -> bool:
    """Plays a copy of the wrapper around new games, beside the same games without it."""
    inner, bare = (make_vec_env(ruleset.env_id, wrapper.num_envs, 0, **ruleset.options) for _ in range(2))
    expected: Any
    twin, player = object.__new__(type(wrapper)), make_agent("random", bare, 0)
    stand_ins = {id(wrapper): twin, id(wrapper.venv): inner, id(wrapper.class_attributes): wrapper.class_attributes}
    for name, value in vars(wrapper).items():
        try:
            vars(twin)[name] = copy.deepcopy(value, stand_ins)
        except (TypeError, RuntimeError):  # such as an open log, which the trial must not write to
            vars(twin)[name] = _Inert()
    seen, expected = twin.reset(), bare.reset()
    for _ in range(PROBES):
        if not np.array_equal(seen, expected):
            return False
        actions = player(expected, bare.action_masks())
        seen, expected = twin.step(actions.copy())[0], bare.step(actions)[0]
    return True


def _scaling(model: Any, normalizer: VecNormalize | None) -> Scaling | None:
    normalizer = normalizer or model.get_vec_normalize_env()
    if normalizer is None:
        if was_normalized(vars(model)):
            raise ValueError("it was trained under VecNormalize, so pass that as normalizer")
        return None
    if not isinstance(normalizer, VecNormalize):
        raise ValueError(f"normalizer must be a VecNormalize, not {checks.brief(normalizer)}")
    if not normalizer.norm_obs:
        return None
    moments: Any = normalizer.obs_rms
    clip = np.full_like(moments.mean, min(normalizer.clip_obs, float(np.finfo(np.float32).max)))
    return Scaling(*np.array([moments.mean, np.sqrt(moments.var + normalizer.epsilon), clip], np.float32))
