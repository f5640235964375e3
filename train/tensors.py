"""A module and its optimiser as plain tensors."""

import torch

from card_envs.engine.jit import Array


def of(module: torch.nn.Module, optimizer: torch.optim.Optimizer) -> dict[str, Array]:
    named = {f"model.{name}": tensor for name, tensor in module.state_dict().items()}
    for name, weights in module.named_parameters():
        named |= {f"optimizer.{name}.{part}": tensor for part, tensor in optimizer.state.get(weights, {}).items()}
    return {name: tensor.numpy(force=True) for name, tensor in named.items()}


def restore(module: torch.nn.Module, optimizer: torch.optim.Optimizer, tensors: dict[str, Array]) -> None:
    """Undo `of`, for Adam or AdamW, on the module's device."""
    module.load_state_dict({name: torch.tensor(array) for name, array in under("model.", tensors).items()})
    for name, weights in module.named_parameters():
        if state := under(f"optimizer.{name}.", tensors):
            shapes = {"step": (), "exp_avg": weights.shape, "exp_avg_sq": weights.shape}
            optimizer.state[weights] = {
                part: torch.tensor(state[part], device=weights.device).reshape(shapes[part]) for part in shapes
            }


def under(prefix: str, tensors: dict[str, Array]) -> dict[str, Array]:
    return {name.removeprefix(prefix): array for name, array in tensors.items() if name.startswith(prefix)}
