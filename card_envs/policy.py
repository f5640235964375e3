"""Trained networks, and the files that hold them."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from card_envs import checks, games
from card_envs._util.files import write_atomically
from card_envs._util.limits import MAX_POLICY_BYTES
from card_envs.engine import _network as network
from card_envs.engine.inputs import Restriction
from card_envs.engine.jit import Array
from card_envs.engine.ruleset import Ruleset

__all__ = ["Layer", "Policy", "Scaling"]

TOO_LARGE = f"it is larger than the limit of {MAX_POLICY_BYTES // 2**20} MB"
FORMAT = 2
HEADER_KEY = "card_envs.policy"
ACTIVATIONS = ("relu", "tanh")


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

        None if it needs a restriction or a translation that the game has only as a Python function.
        """
        restrictions = [name for name, each in ruleset.restrictions.items() if isinstance(each, Restriction)]
        translations, changes = list(ruleset.translations), ruleset.changes_to(options)
        if self.restriction not in [None, *restrictions] or changes not in [[], *([each] for each in translations)]:
            return None
        return network.pack(
            self.layers,
            self.scaling,
            restriction=network.NONE if self.restriction is None else restrictions.index(self.restriction),
            translation=translations.index(changes[0]) if changes else network.NONE,
            encoder=network.NONE if self.encoder is None else list(ruleset.encoders).index(self.encoder),
            variants=1 if self.encoder is None else ruleset.encoders[self.encoder].variants,
            tanh=self.activation == "tanh",
            sample=sample,
        )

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
            text = json.dumps(header)
            content = safetensors.numpy.save(tensors, {HEADER_KEY: text})
            _check_size(len(content))
            _from_contents(json.loads(text), tensors)
        except (TypeError, ValueError, safetensors.SafetensorError) as error:
            raise ValueError(f"can't save {os.fspath(path)!r} as a policy file: {error}") from None
        write_atomically(path, content)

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


def _check_size(size: int) -> None:
    if size > MAX_POLICY_BYTES:
        raise ValueError(TOO_LARGE)


def read_tensor_file(path: Path, key: str, newest_format: int) -> tuple[dict[str, Any], dict[str, Array]]:
    """The versioned JSON header under `key`, and the tensors. A ValueError says what is wrong with the file."""
    try:
        if not path.is_file():
            raise ValueError("it is not a file" if path.exists() else "there is no such file")
        _check_size(path.stat().st_size)
        with safetensors.safe_open(path, "np") as file:
            metadata = file.metadata() or {}
            if key not in metadata:
                raise ValueError(f"it holds tensors, but no {key} header")
            header = json.loads(metadata[key])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118  (not a dict)
    except OSError as error:
        raise ValueError(error.strerror or str(error)) from None
    except (safetensors.SafetensorError, json.JSONDecodeError, RecursionError, TypeError, AttributeError):
        raise ValueError("it is cut off, damaged or not in safetensors format") from None
    version = header.get("format") if isinstance(header, dict) else None
    if not checks.is_whole(version) or version < 1:  # type: ignore[operator]
        raise ValueError("its header has no format version")
    if version > newest_format:  # type: ignore[operator]
        raise ValueError(f"it has format {version}, and this release reads up to {newest_format}: upgrade card-envs")
    return header, tensors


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
