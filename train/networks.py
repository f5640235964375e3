"""The actor and the critic. Whatever its form, an actor is affine maps with ReLUs between, so it exports as an MLP."""

from collections.abc import Callable
from itertools import combinations, pairwise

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


def set_lines(cards: int) -> Tensor:
    """Which cards lie on which line. A line is three cards that form a SET."""

    def third(first: int, second: int) -> int:
        return 0 if first == second == 0 else -(first + second) % 3 + 3 * third(first // 3, second // 3)

    lines = sorted({tuple(sorted((*pair, third(*pair)))) for pair in combinations(range(cards), 2)})
    return torch.zeros(len(lines), cards).scatter_(1, torch.tensor(lines), 1.0)


class LineMap(nn.Module):
    """An affine map between channels on SET's cards and channels on its lines, with one set of weights for them all.

    Renaming or shuffling attribute values only permutes cards and lines, so what it learns of one board holds for all.
    Values are flat: channel after channel for the cards, then for the lines, then any that belong to the whole board.
    """

    incidence: Tensor

    def __init__(self, incidence: Tensor, takes: tuple[int, int], gives: tuple[int, int], whole: int = 0) -> None:
        super().__init__()
        self.register_buffer("incidence", incidence, persistent=False)
        self.takes, self.gives, self.whole = takes, gives, whole
        self.to_cards = nn.Parameter(torch.randn(gives[0], sum(takes)) / sum(takes) ** 0.5)
        self.to_lines = nn.Parameter(torch.randn(gives[1], takes[0]) / takes[0] ** 0.5)
        self.from_means = nn.Linear(sum(takes), sum(gives) + whole)
        nn.init.zeros_(self.from_means.weight)
        nn.init.zeros_(self.from_means.bias)

    def forward(self, values: Tensor) -> Tensor:
        lines, cards = self.incidence.shape
        on_cards, on_lines = values.split([self.takes[0] * cards, self.takes[1] * lines], dim=1)
        on_cards = on_cards.reshape(len(values), self.takes[0], cards)
        local = on_cards
        if self.takes[1]:
            local = torch.cat([on_cards, on_lines.unflatten(1, (-1, lines)).contiguous() @ (self.incidence / 4)], 1)
        means = local.mean(2)
        shared = self.from_means(means).split([*self.gives, self.whole], dim=1)
        # What all cards have in common enters only through `from_means`, which starts at zero. Else it kills the ReLUs.
        new_cards = _mix(self.to_cards, local - means[:, :, None]) + shared[0][:, :, None]
        new_lines = (_mix(self.to_lines, on_cards) + shared[1][:, :, None] / 3) @ self.incidence.T
        return torch.cat([new_cards.flatten(1), new_lines.flatten(1), shared[2]], 1)


def _mix(weights: Tensor, channels: Tensor) -> Tensor:
    """`weights @ channels`, as one large product rather than many tiny ones."""
    return (
        (weights @ channels.transpose(0, 1).flatten(1)).unflatten(1, channels.shape[::2]).transpose(0, 1).contiguous()
    )


class LineNetwork(Network):
    """For SET. `hidden` counts channels: on lines, on cards, on lines, and so on."""

    CARRIED = 3  # channels on cards beside those on lines

    def __init__(self, inputs: int, hidden: list[int], outputs: int) -> None:
        cards = inputs // 3
        if inputs not in (3 * 27, 3 * 81):
            raise ValueError("the network 'lines' is for SET, with the view 'set'")
        incidence = set_lines(cards)
        shapes = [(3, 0), *((size, 0) if depth % 2 else (self.CARRIED, size) for depth, size in enumerate(hidden))]
        per_card = outputs // cards  # an actor has an output for each card, and a critic none
        last = LineMap(incidence, shapes[-1], (per_card, 0), outputs - per_card * cards)
        last.to_cards.data *= OUTPUT_GAIN
        super().__init__(inputs, [*(LineMap(incidence, *pair) for pair in pairwise(shapes)), last])

    @torch.no_grad()
    def fit_inputs(self, examples: Tensor) -> None:
        """Let each channel on lines start out firing rarely, as one that spots a pattern of all three cards would."""
        values = examples[:: max(len(examples) // 256, 1)]
        for affine in self.maps[:-1]:
            assert isinstance(affine, LineMap)
            (lines, cards), (card_channels, line_channels) = affine.incidence.shape, affine.gives
            if line_channels:
                on_lines = affine(values)[:, card_channels * cards :].unflatten(1, (line_channels, lines))
                thresholds = on_lines.transpose(0, 1).flatten(1).quantile(0.8, dim=1)
                affine.from_means.bias[card_channels:] -= thresholds - 0.1
            values = affine(values).relu()


NETWORKS: dict[str, Callable[[int, list[int], int], Network]] = {"mlp": Mlp, "lines": LineNetwork}
