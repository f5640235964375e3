"""Networks. Whatever its form, each is affine maps with ReLUs between, so it exports as an MLP."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from card_envs.policy import Layer

OUTPUT_GAIN = 0.01  # so that a new policy is nearly uniform


class Network(nn.Module):
    def __init__(self, inputs: int, maps: list[nn.Module]) -> None:
        super().__init__()
        self.inputs = inputs
        self.maps = nn.ModuleList(maps)

    def forward(self, values: Tensor) -> Tensor:
        for number, affine in enumerate(self.maps):
            values = affine(values.relu_() if number else values)
        return values

    def fit_inputs(self, examples: Tensor) -> None:
        """Adapt a new network to the scale of its inputs."""

    def hidden_widths(self) -> list[int]:
        values = next(self.parameters()).new_zeros(1, self.inputs)
        return [(values := affine(values)).shape[1] for affine in self.maps][:-1]

    @torch.no_grad()
    def dense_layers(self) -> list[Layer]:
        """The matrix of each map, read off from what it does to zero and to each unit vector."""
        layers, width = [], self.inputs
        for affine in self.maps:
            outputs = affine(torch.cat([torch.zeros(1, width), torch.eye(width)]))
            layers.append(Layer((outputs[1:] - outputs[0]).T.contiguous().numpy(), outputs[0].clone().numpy()))
            width = outputs.shape[1]
        return layers


class Standardize(nn.Module):
    mean: Tensor
    gain: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("gain", torch.ones(size))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean).mul_(self.gain)


class Mlp(Network):
    def __init__(self, inputs: int, hidden: list[int], outputs: int) -> None:
        linear = [nn.Linear(*sizes) for sizes in pairwise([inputs, *hidden, outputs])]
        for layer in linear:
            nn.init.orthogonal_(layer.weight, OUTPUT_GAIN if layer is linear[-1] else 1.0)
            nn.init.zeros_(layer.bias)
        super().__init__(inputs, [nn.Sequential(Standardize(inputs), linear[0]), *linear[1:]])

    def fit_inputs(self, examples: Tensor) -> None:
        standardize = next(part for part in self.modules() if isinstance(part, Standardize))
        standardize.mean.copy_(examples.mean(0))
        standardize.gain.copy_(1 / examples.std(0, correction=0).clamp(min=0.2))  # rare inputs mustn't be blown up
