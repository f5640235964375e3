"""Networks that know SET's symmetries."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from card_envs.games.set.cards import sets_among
from train.networks import OUTPUT_GAIN, Network


def set_lines(cards: int) -> Tensor:
    """Which cards lie on which line. A line is three cards that form a SET."""
    lines = sets_among(range(cards))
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
        on_cards, on_lines = values.T.tensor_split([self.takes[0] * self.incidence.shape[1]])
        on_cards, for_lines, whole = self.mix(on_cards.unflatten(0, (self.takes[0], -1)), on_lines)
        return torch.cat([on_cards.flatten(0, 1), _each(self.incidence, for_lines).flatten(0, 1), whole]).T

    def mix(self, on_cards: Tensor, on_lines: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The new channels on cards, what each card adds to the new channels of its lines, and the board's values.

        The batch comes last in each, so that every product is a large one.
        """
        local = on_cards
        if self.takes[1]:
            local = torch.cat([on_cards, _each(self.incidence.T / 4, on_lines.unflatten(0, (self.takes[1], -1)))])
        means = local.mean(1)
        shared = self.from_means(means.T).T.split([*self.gives, self.whole])
        # What all cards have in common enters only through `from_means`, which starts at zero. Else it kills the ReLUs.
        new_cards = torch.tensordot(self.to_cards, local, 1) + (shared[0] - self.to_cards @ means)[:, None]
        return new_cards, torch.tensordot(self.to_lines, on_cards, 1) + shared[1][:, None] / 3, shared[2]


def _each(matrix: Tensor, channels: Tensor) -> Tensor:
    return torch.bmm(matrix.expand(len(channels), -1, -1), channels)


def _incidence(inputs: int) -> Tensor:
    if inputs not in (3 * 27, 3 * 81):
        raise ValueError("a network on lines is for SET, with the view 'set'")
    return set_lines(inputs // 3)


def _output_map(incidence: Tensor, takes: tuple[int, int], outputs: int) -> LineMap:
    per_card, whole = divmod(outputs, incidence.shape[1])  # an actor has an output for each card, and a critic none
    last = LineMap(incidence, takes, (per_card, 0), whole)
    last.to_cards.data *= OUTPUT_GAIN
    return last


class LineNetwork(Network):
    """For SET. `hidden` counts channels: on lines, on cards, on lines, and so on."""

    CARRIED = 3  # channels on cards beside those on lines

    def __init__(self, inputs: int, hidden: list[int], outputs: int) -> None:
        incidence = _incidence(inputs)
        shapes = [(3, 0), *((size, 0) if depth % 2 else (self.CARRIED, size) for depth, size in enumerate(hidden))]
        maps = [LineMap(incidence, *pair) for pair in pairwise(shapes)]
        super().__init__(inputs, [*maps, _output_map(incidence, shapes[-1], outputs)])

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


TAKEN, UNSEEN, PICKED, PLANES = range(4)  # the first channels on cards, which a deep network hands on unchanged
SHUT = 1024.0  # far more than any learned sum, and exact in 16 bits


class ResidualLineMap(LineMap):
    """Adds to the channels on cards, and keeps the lines through a card of the planes `shut_by` at zero."""

    def __init__(self, incidence: Tensor, takes: tuple[int, int], gives: tuple[int, int], shut_by: slice) -> None:
        super().__init__(incidence, takes, (gives[0] - PLANES, gives[1]))
        self.shut_by = shut_by
        self.to_cards.data *= 0.3
        self.to_lines.data *= 0.3
        nn.init.constant_(self.from_means.bias[self.gives[0] :], 0.3)

    def mix(self, on_cards: Tensor, on_lines: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        changes, for_lines, whole = super().mix(on_cards, on_lines)
        if len(on_cards) == PLANES:  # the view's own
            board, picked, unseen = on_cards
            return torch.cat([torch.stack([1 - board - unseen, unseen, picked]), changes + 0.5]), for_lines, whole
        planes, learned = on_cards.split([PLANES, len(changes)])
        return torch.cat([planes, learned + changes]), for_lines - SHUT * planes[self.shut_by].sum(0), whole


class DeepLineNetwork(Network):
    """Passes messages from cards to lines and back, among the lines that are left and at last among those on the board.

    That depth lets it see whether the cards that a SET leaves behind still split into SETs. `hidden` counts the
    channels on lines in each round.
    """

    CARD_CHANNELS = PLANES + 8

    def __init__(self, inputs: int, hidden: list[int], outputs: int) -> None:
        incidence = _incidence(inputs)
        shapes = [(PLANES, 0), *((self.CARD_CHANNELS, lines) for size in hidden for lines in (0, size))]
        maps = [ResidualLineMap(incidence, *pair, slice(TAKEN + 1)) for pair in pairwise(shapes[:-1])]
        maps.append(ResidualLineMap(incidence, shapes[-2], shapes[-1], slice(UNSEEN + 1)))
        super().__init__(inputs, [*maps, _output_map(incidence, shapes[-1], outputs)])

    def forward(self, values: Tensor) -> Tensor:
        """What the maps give in turn, without the copies that flat values between them would take."""
        maps: Any = self.maps
        on_cards = on_lines = values.T.reshape(PLANES, -1, len(values)).contiguous()
        for affine in maps[:-1]:
            on_cards, for_lines, _ = affine.mix(on_cards, on_lines)
            on_cards, on_lines = on_cards.relu_(), _each(affine.incidence, for_lines).relu_().flatten(0, 1)
        on_cards, _, whole = maps[-1].mix(on_cards, on_lines)
        return torch.cat([on_cards.flatten(0, 1), whole]).T
