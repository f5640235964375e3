"""SET: its settings, the learner's view, and a network that knows the game's symmetries."""

from itertools import combinations, pairwise
from typing import Any

import torch
from torch import Tensor, nn

from card_envs.engine.ruleset import Ruleset
from train.networks import OUTPUT_GAIN, Network
from train.view import View, columns

SETTINGS = {
    "steps": 1_500_000,
    "sample": True,  # or it would repeat a wrong claim until the game is cut short
    "interval": 250_000,
    "episodes": 500,
    "view": "set",
    "network": "lines",
    "hidden": [8, 12, 10],
    "envs": 256,
    "batch": 256,
    "epochs": 1,
    "learning_rate": [3e-3, 1e-4],
    "entropy": [0.02, 0.002],
    "barrier": [0.002, 0.00002],
    # A cheap wrong claim becomes a way to take back a pick. A dear one from the start teaches never to claim.
    "penalty_scale": [2, 15],
    "normalize": True,
    "gamma": 0.99,
    "gae_lambda": 0.8,
}


def defaults(ruleset: Ruleset, asked: dict[str, Any]) -> dict[str, Any]:
    return SETTINGS


class SetView(View):
    """Three numbers a card, and nothing else: the counts follow from them."""

    def __init__(self, ruleset: Ruleset) -> None:
        if not ruleset.observation_version.startswith("set"):
            raise ValueError("the view 'set' is for SET")
        super().__init__(ruleset)
        self.inputs = columns(ruleset, ["board", "picked", "unseen"])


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
        # With the batch last, each product is one large one, and nothing has to be transposed in memory.
        (lines, cards), batch = self.incidence.shape, len(values)
        on_cards, on_lines = values.T.split([self.takes[0] * cards, self.takes[1] * lines])
        on_cards, on_lines = on_cards.reshape(-1, cards, batch), on_lines.reshape(-1, lines, batch)
        local = torch.cat([on_cards, _each(self.incidence.T / 4, on_lines)])
        means = local.mean(1)
        shared = self.from_means(means.T).T.split([*self.gives, self.whole])
        # What all cards have in common enters only through `from_means`, which starts at zero. Else it kills the ReLUs.
        new_cards = torch.tensordot(self.to_cards, local, 1) + (shared[0] - self.to_cards @ means)[:, None]
        line_terms = torch.tensordot(self.to_lines, on_cards, 1) + shared[1][:, None] / 3
        return torch.cat([new_cards.flatten(0, 1), _each(self.incidence, line_terms).flatten(0, 1), shared[2]]).T


def _each(matrix: Tensor, channels: Tensor) -> Tensor:
    return torch.bmm(matrix.expand(len(channels), -1, -1), channels)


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
