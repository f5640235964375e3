"""Policies and checkpoints as files: safetensors, with a versioned JSON header under a key that names their kind."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from card_envs import checks
from card_envs._util.files import check_is_file, expanded, write_atomically
from card_envs._util.limits import MAX_POLICY_BYTES

Tensors = dict[str, NDArray[Any]]


def check_size(size: int, what: str = "it") -> None:
    if size > MAX_POLICY_BYTES:
        limit = f"the limit of {MAX_POLICY_BYTES // 2**20} MB"
        raise ValueError(f"{what} comes to {size / 2**20:,.0f} MB, which is larger than {limit}")


def write_tensor_file(path: Path, key: str, header: dict[str, Any], tensors: Tensors) -> None:
    """Write what `read_tensor_file` reads, or leave the earlier file as it is."""
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise ValueError(f"the weights have become NaN or infinite, so {path} stays as it was")
    in_rows = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
    content = safetensors.numpy.save(in_rows, {key: json.dumps(header)})
    check_size(len(content), path.name)
    write_atomically(path, content)


def read_tensor_file(path: Path, key: str, newest_format: int) -> tuple[dict[str, Any], Tensors]:
    """The header and the tensors. A ValueError says what is wrong with the file."""
    path = expanded(path)
    try:
        check_is_file(path)
        check_size(path.stat().st_size)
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
