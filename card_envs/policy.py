"""Trained networks, and the files that hold them."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors

from card_envs import checks, games
from card_envs._util.tensor_files import read_tensor_file, write_tensor_file
from card_envs.engine import _network as network
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset

__all__ = ["Layer", "Policy", "Scaling"]

FORMAT = 2
HEADER_KEY = "card_envs.policy"
ACTIVATIONS = {"relu": "ReLU", "tanh": "Tanh"}  # with their classes in torch.nn


class Layer(NamedTuple):
    """Outputs × inputs, as torch has it, and outputs. Behind an encoder both may have a first axis of slices."""

    weight: Array
    bias: Array

    def apply(self, inputs: Array, variants: Array, variant_count: int) -> Array:
        if self.weight.ndim == 2:
            return inputs @ self.weight.T + self.bias
        outputs = np.empty((len(inputs), self.bias.shape[1]), np.result_type(inputs, self.weight))
        slices = variants * len(self.weight) // variant_count
        for number in np.unique(slices):
            outputs[slices == number] = inputs[slices == number] @ self.weight[number].T + self.bias[number]
        return outputs


class Scaling(NamedTuple):
    """What `VecNormalize` does to observations."""

    mean: Array
    std: Array
    clip: Array


@dataclass(frozen=True, eq=False, repr=False)
class Policy:
    """A multilayer perceptron from observations to one logit an action."""

    env_id: str
    observation_version: str
    layers: list[Layer]
    activation: str
    sample: bool
    """Whether it draws its moves by their chances, or takes the likeliest."""
    options: dict[str, Any] = field(default_factory=dict)
    """The options that shaped its observations in training."""
    restriction: str | None = None
    """The game's name for the narrower mask that it was trained with."""
    scaling: Scaling | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    """How it was trained. For people to read; nothing in here is acted on."""
    encoder: str | None = None
    """The game's name for the features that it reads in place of the observation."""

    @classmethod
    def of(cls, ruleset: Ruleset, layers: list[Layer], activation: str, sample: bool, **rest: Any) -> "Policy":
        """One that reads the observations of `ruleset`."""
        return cls(
            ruleset.env_id, ruleset.observation_version, layers, activation, sample, ruleset.policy_options, **rest
        )

    def __post_init__(self) -> None:
        checks.one_of("its activation", self.activation, ACTIVATIONS)
        if not self.layers or self.layers[0].weight.ndim < 2:
            raise ValueError("it has no network")
        width = inputs = self.layers[0].weight.shape[-1]
        for number, (weight, bias) in enumerate(self.layers):
            if bias.ndim not in (1, 2) or weight.shape != (*bias.shape, width) or weight.size == 0:
                raise ValueError(f"layer {number} doesn't fit the one before it")
            if bias.ndim == 2 and self.encoder is None:
                raise ValueError(f"layer {number} has slices, but there is no encoder to choose among them")
            width = bias.shape[-1]
        for name, tensor in self.tensors().items():
            if not np.isfinite(tensor).all():
                raise ValueError(f"{name} holds NaN or infinite weights")
        if self.scaling and (any(part.shape != (inputs,) for part in self.scaling) or (self.scaling.std <= 0).any()):
            raise ValueError("its scaling doesn't fit its inputs")

    def __repr__(self) -> str:
        named = {name: getattr(self, name) for name in ("shape", "activation", "sample", "restriction", "encoder")}
        details = ", ".join(f"{name}={value!r}" for name, value in named.items() if value is not None)
        return f"<Policy for {self.env_id}: {details}>"

    @property
    def shape(self) -> list[int]:
        return [self.layers[0].weight.shape[-1], *(layer.bias.shape[-1] for layer in self.layers)]

    def check_fits(self, ruleset: Ruleset) -> None:
        if self.observation_version != ruleset.observation_version:
            if self.env_id != ruleset.env_id:
                raise ValueError(f"it is a policy for {checks.brief(self.env_id)}, not for {ruleset.env_id}")
            theirs = checks.brief(self.observation_version)
            raise ValueError(f"it reads the observation {theirs}, and this game gives {ruleset.observation_version!r}")
        inputs = ruleset.layout.size
        if self.encoder is not None:
            if self.encoder not in ruleset.encoders:
                raise ValueError(f"it uses the encoder {checks.brief(self.encoder)}, which this release doesn't know")
            inputs, variants = ruleset.encoders[self.encoder].size, ruleset.encoders[self.encoder].variants
            if any(layer.bias.ndim == 2 and len(layer.bias) > variants for layer in self.layers):
                raise ValueError(f"a layer has more slices than the {variants} variants of its encoder")
        has, needs = (self.shape[0], self.shape[-1]), (inputs, ruleset.action_count)
        if has != needs:
            raise ValueError(
                f"it has {has[0]} inputs and {has[1]} actions; these options need {needs[0]} and {needs[1]}"
            )
        if self.restriction is not None and self.restriction not in ruleset.restrictions:
            raise ValueError(f"it uses the mask {checks.brief(self.restriction)}, which this release doesn't know")
        ruleset.check(ruleset.options | checks.known_keys("option", self.options, ruleset.observation_options))

    def logits(self, observations: Array) -> Array:
        """The network's outputs for a batch, in plain NumPy."""
        values, variants, variant_count = observations, np.zeros(len(observations), np.int64), 1
        if self.encoder is not None:
            ruleset = games.load(self.env_id)
            if observations.shape[1:] != (ruleset.layout.size,):
                raise ValueError(f"observations must be rows of {ruleset.layout.size}, not {observations.shape}")
            encoder = ruleset.encoders[self.encoder]
            (values, variants), variant_count = encoder(observations), encoder.variants
        if self.scaling:
            values = np.clip((values - self.scaling.mean) / self.scaling.std, -self.scaling.clip, self.scaling.clip)
        for number, layer in enumerate(self.layers):
            if number:
                values = np.maximum(values, 0, out=values) if self.activation == "relu" else np.tanh(values, out=values)
            values = layer.apply(values, variants, variant_count)
        return values

    def packed(self, ruleset: Ruleset, sample: bool, options: Mapping[str, Any]) -> network.Networks | None:
        """The network as `ruleset.policy_rules` reads it, for observations as they are with `options`.

        None if it needs several translations, or a restriction or a translation that is only a Python function.
        """
        changes, rules = ruleset.changes_to(options), ruleset.input_rules()
        needed = {"restriction": self.restriction, "encoder": self.encoder, "translation": next(iter(changes), None)}
        if changes[1:] or any(name not in [None, *rules[kind]] for kind, name in needed.items()):
            return None
        places = {
            kind: network.NONE if name is None else list(rules[kind]).index(name) for kind, name in needed.items()
        }
        variants = 1 if self.encoder is None else ruleset.encoders[self.encoder].variants
        tanh = self.activation == "tanh"
        return network.pack(self.layers, self.scaling, **places, variants=variants, tanh=tanh, sample=sample)

    def tensors(self) -> dict[str, Array]:
        named = {
            f"layers.{number}.{part}": tensor
            for number, layer in enumerate(self.layers)
            for part, tensor in layer._asdict().items()
        }
        return named | {
            f"scaling.{part}": tensor for part, tensor in (self.scaling._asdict() if self.scaling else {}).items()
        }

    def save(self, path: str | os.PathLike[str], *, half: bool = False) -> None:
        """Write a policy file. `half` rounds the weights to 16 bits."""
        if half and any(np.abs(layer.weight).max(initial=0) > np.finfo(np.float16).max for layer in self.layers):
            raise ValueError("its weights are too large for 16 bits")
        header = {name: getattr(self, name) for name in _HEADER_TYPES} | {"format": FORMAT}
        if self.encoder is None:  # then earlier releases can read it too
            del header["encoder"]
            header["format"] = 1
        with np.errstate(over="ignore"):  # refused below
            tensors = {
                name: np.ascontiguousarray(tensor, np.float16 if half and name.endswith("weight") else np.float32)
                for name, tensor in self.tensors().items()
            }
        try:
            _from_contents(json.loads(json.dumps(header)), tensors.copy())
            write_tensor_file(Path(path), HEADER_KEY, header, tensors)
        except (TypeError, ValueError, safetensors.SafetensorError) as error:
            raise ValueError(f"can't save {os.fspath(path)!r} as a policy file: {error}") from None

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Policy":
        try:
            return _from_contents(*read_tensor_file(Path(path), HEADER_KEY, FORMAT))
        except ValueError as error:
            raise ValueError(f"can't use {os.fspath(path)!r} as a policy file: {error}") from None


_HEADER_TYPES: dict[str, Any] = {
    "env_id": str,
    "observation_version": str,
    "shape": list,
    "activation": str,
    "sample": bool,
    "options": dict,
    "restriction": str | None,
    "settings": dict,
    "encoder": str | None,
}


def _from_contents(header: dict[str, Any], tensors: dict[str, Array]) -> Policy:
    for name, kind in _HEADER_TYPES.items():
        if not isinstance(header.get(name), kind):
            raise ValueError(f"its header lacks a valid {name}")

    def take(name: str) -> Array:
        if name not in tensors or tensors[name].dtype not in (np.float16, np.float32):
            raise ValueError(f"it lacks {name} as 16-bit or 32-bit floats")
        return tensors.pop(name).astype(np.float32)

    depth = len(header["shape"]) - 1
    layers = [Layer(*(take(f"layers.{number}.{part}") for part in Layer._fields)) for number in range(depth)]
    scaling = Scaling(*(take(f"scaling.{part}") for part in Scaling._fields)) if "scaling.mean" in tensors else None
    described: dict[str, Any] = {name: header.get(name) for name in _HEADER_TYPES if name != "shape"}
    policy = Policy(layers=layers, scaling=scaling, **described)
    if tensors or policy.shape != header["shape"]:
        raise ValueError("its tensors don't match the shape in its header")
    return policy
