"""A Stable-Baselines3 `.zip` as a `Policy`.

SB3's own `load` unpickles, and so runs whatever the file says. Here only two things are read: the tensors, and the
plain descriptions that SB3 writes in its JSON beside each pickle. SB3 promises neither, so its version is bounded.
"""

import contextlib
import io
import json
import os
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from card_envs import checks
from card_envs._util import extras
from card_envs._util.files import check_is_file
from card_envs._util.tensor_files import check_size
from card_envs.engine.ruleset import Ruleset
from card_envs.policy import ACTIVATIONS, Layer, Policy

MEMBERS = "data", "policy.pth"
STOCK_POLICIES = {
    "stable_baselines3.common.policies": "<function ActorCriticPolicy.__init__ ",
    "sb3_contrib.common.maskable.policies": "<function MaskableActorCriticPolicy.__init__ ",
}
DESCRIBED = {f"<class 'torch.nn.modules.activation.{kind}'>": name for name, kind in ACTIVATIONS.items()}
FLATTEN = "<class 'stable_baselines3.common.torch_layers.FlattenExtractor'>"
KNOWN_ARGUMENTS = {
    *(":type:", ":serialized:", "activation_fn", "features_extractor_class", "features_extractor_kwargs", "net_arch"),
    *("log_std_init", "normalize_images", "optimizer_class", "optimizer_kwargs", "ortho_init"),
    "share_features_extractor",
}
NUMBER = re.compile(r"-?(?:inf|[0-9]+\.?[0-9]*(?:e[-+][0-9]+)?)")  # in an array, however NumPy was told to print it
CRITIC = ("mlp_extractor.value_net.", "value_net.")


def is_zip(path: Path) -> bool:
    """SB3 adds no `.zip` to a name with a dot in it, such as `ppo_lr0.001`."""
    suffix = path.suffix.lower()
    return suffix == ".zip" or (suffix != ".safetensors" and os.path.isfile(path) and zipfile.is_zipfile(path))  # noqa: PTH113


def load(path: Path, ruleset: Ruleset) -> Policy:
    """A zip doesn't name its game, so it is taken for `ruleset`'s if it has that game's spaces."""
    try:
        data, weights = _unpack(path)
        activation = _activation(data)
        _check_spaces(data, ruleset)
        if was_normalized(data):
            raise ValueError(
                "it was trained under VecNormalize, whose statistics a zip lacks: use card_envs.sb3.export"
            )
        layers = _layers(_tensors(weights))
        return Policy.of(ruleset, layers, activation, ruleset.hidden_information)
    except ValueError as error:
        raise ValueError(f"can't use {os.fspath(path)!r} as an SB3 model: {error}") from None


def was_normalized(attributes: dict[str, Any]) -> bool:
    """Whether a model, live or saved, was trained under VecNormalize."""
    return attributes.get("_last_original_obs") is not None


def _unpack(path: Path) -> tuple[dict[str, Any], bytes]:
    with _reading():
        check_is_file(path)
        archive = zipfile.ZipFile(path)
    with archive:
        if not set(MEMBERS) <= set(archive.namelist()):
            raise ValueError("it lacks data or policy.pth")
        members = [archive.getinfo(name) for name in MEMBERS]
        _check_sizes(members)
        with _reading():
            text, weights = (archive.open(member).read(member.file_size) for member in members)
            data, inner = dict(json.loads(text)), zipfile.ZipFile(io.BytesIO(weights))  # torch's format is a zip too
    _check_sizes(inner.infolist())
    return data, weights


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    """Libraries meet a damaged file with many kinds of error."""
    try:
        yield
    except MemoryError:
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise ValueError(error.strerror) from None
    except Exception:
        raise ValueError("it is cut off, damaged or not a zip") from None


def _check_sizes(members: list[zipfile.ZipInfo]) -> None:
    check_size(sum(member.file_size for member in members), "unpacked, it")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise ValueError("it is packed with a method other than deflate")  # Python unpacks those without a limit


def _described(data: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(data.get(name), dict):
        raise ValueError(f"it doesn't describe its {name}")
    return data[name]


def _activation(data: dict[str, Any]) -> str:
    kind, arguments = _described(data, "policy_class"), _described(data, "policy_kwargs")
    constructor = STOCK_POLICIES.get(str(kind.get("__module__")))
    if constructor is None or not str(kind.get("__init__")).startswith(constructor):
        raise ValueError("its policy is not the stock MlpPolicy of PPO, MaskablePPO or A2C")
    if unknown := sorted(arguments.keys() - KNOWN_ARGUMENTS):
        raise ValueError(f"its policy takes {checks.brief(unknown[0])}, whose effect is unknown here")
    if arguments.get("features_extractor_class", FLATTEN) != FLATTEN:
        raise ValueError("it has its own features extractor")
    if "activation_fn" not in arguments:
        return "tanh"
    if (activation := str(arguments["activation_fn"])) not in DESCRIBED:
        name = activation.removesuffix("'>").rpartition(".")[2]
        raise ValueError(f"its activation must be torch's Tanh or ReLU, not {checks.brief(name)}")
    return DESCRIBED[activation]


def _check_spaces(data: dict[str, Any], ruleset: Ruleset) -> None:
    seen, actions = _described(data, "observation_space"), _described(data, "action_space")
    bounds = [set(map(float, NUMBER.findall(str(seen.get(side))))) for side in ("low", "high")]
    has = seen.get("_shape"), bounds, str(actions.get("n")), str(actions.get("start"))
    if has != ([ruleset.layout.size], [{0}, {1}], str(ruleset.action_count), "0"):
        needs = f"{ruleset.layout.size} numbers from 0 to 1, and {ruleset.action_count} actions"
        raise ValueError(f"its spaces are not those of {ruleset.env_id} with these options: {needs}")


def _tensors(weights: bytes) -> dict[str, Any]:
    with extras.needs("train"):
        import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            state = torch.load(io.BytesIO(weights), map_location="cpu", weights_only=True)
        state = {name.replace("_orig_mod.", ""): tensor for name, tensor in state.items()}  # from torch.compile
        tensors = {name: tensor.detach().numpy() for name, tensor in state.items() if not name.startswith(CRITIC)}
    except Exception:  # torch's own message goes on to advise loading the file unsafely
        raise ValueError("its policy.pth is damaged, or holds something other than tensors") from None
    check_size(sum(tensor.nbytes for tensor in tensors.values()), "unpacked, it")  # views can outgrow their storage
    if any(tensor.dtype != "float32" for tensor in tensors.values()):
        raise ValueError("its weights are not 32-bit floats")
    return tensors


def _layers(tensors: dict[str, Any]) -> list[Layer]:
    hidden = range(len(tensors) // len(Layer._fields) - 1)
    names = [*(f"mlp_extractor.policy_net.{2 * number}" for number in hidden), "action_net"]
    if tensors.keys() != {f"{name}.{part}" for name in names for part in Layer._fields}:
        raise ValueError("its tensors are not those of a plain MLP")
    return [Layer(*(tensors[f"{name}.{part}"].copy() for part in Layer._fields)) for name in names]
