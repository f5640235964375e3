"""Rollouts in plain torch, for self-play and for every run on a GPU.

Each step makes one move in every game, so all shapes are fixed and no step has to read anything back from the device.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from card_envs._util.limits import MAX_SEATS
from card_envs._views import LEARNER
from train.arena import Arena
from train.ppo import Experience, Learner
from train.settings import SELF


class Moves(NamedTuple):
    """Each is moves × games."""

    inputs: Tensor
    masks: Tensor
    actions: Tensor
    logs: Tensor
    values: Tensor
    seats: Tensor
    decided: Tensor  # the seat had a choice
    earned: Tensor  # by the seat in this episode, before the move
    ended: Tensor
    returns: Tensor  # of all the seats, after the move


class TorchLoop:
    """Episodes go on from one rollout to the next.

    A decision is complete when its seat decides again, or the episode ends. So a rollout leaves at most one of each
    seat open. Its value bootstraps the seat's earlier decisions, and it is learned from with the next rollout.
    """

    def __init__(self, arena: Arena, learner: Learner) -> None:
        self.arena, self.learner, self.settings = arena, learner, arena.settings
        self.seats = MAX_SEATS if self.settings.opponents == SELF else LEARNER + 1
        self.moves: Moves | None = None
        """A row for each seat's open decision, then those of the rollout."""

    def learn_rollout(self, progress: float) -> tuple[int, dict[str, float]]:
        moves = self.play()
        steps, explored = int(moves.decided[self.seats :].sum()), moves.ended & self.arena.has_explorer
        figures = {"explorer_reward": moves.returns[explored][:, LEARNER].mean().item()} if explored.any() else {}
        return steps, figures | self.learner.update(self.experience(moves, progress), progress)

    @torch.no_grad()
    def play(self) -> Moves:
        for row in range(self.seats, self.seats + self.settings.rollout):
            seats, inputs, masks = self.arena.turn()
            earned = self.arena.table.state("returns").gather(1, seats[:, None])[:, 0].float()
            actions, values, logs = self.learner.act(inputs, masks)
            ended, returns = self.arena.step(actions)
            move = inputs, masks, actions, logs, values, seats, masks.sum(1) > 1, earned, ended, returns.float()
            rows = self.seats + self.settings.rollout
            self.moves = self.moves or Moves(*(part.new_zeros(rows, *part.shape) for part in move))
            for column, part in zip(self.moves, move, strict=True):
                column[row] = part
        assert self.moves
        return self.moves

    def experience(self, moves: Moves, progress: float) -> Experience:
        """The complete decisions, with generalised advantages along each seat's own. The open ones are kept."""
        settings = self.settings
        advantages, complete = torch.zeros_like(moves.values), torch.zeros_like(moves.decided)
        # For each game and seat, what follows the move at hand: the seat's next decision, or the end of the episode.
        next_earned = next_target = torch.zeros_like(moves.returns[0])
        has_next, open_row = next_earned.bool(), next_earned.long() - 1
        all_seats = torch.arange(MAX_SEATS, device=open_row.device)
        for row in reversed(range(len(advantages))):
            seat, ended, values = moves.seats[row, :, None], moves.ended[row, :, None], moves.values[row, :, None]
            next_earned, next_target = torch.where(ended, moves.returns[row], next_earned), next_target * ~ended
            has_next, own = has_next | ended, (all_seats == seat) & moves.decided[row, :, None]
            reward = self.arena.scaled(next_earned.gather(1, seat) - moves.earned[row, :, None], progress)
            complete[row] = (own & has_next).any(1)
            advantage = (reward + settings.gamma * next_target.gather(1, seat) - values) * complete[row, :, None]
            advantages[row] = advantage[:, 0]
            next_earned = torch.where(own, moves.earned[row, :, None], next_earned)
            next_target = torch.where(own, values + settings.gae_lambda * advantage, next_target)
            open_row, has_next = torch.where(own & ~has_next, row, open_row), has_next | own

        columns = moves.inputs, moves.masks, moves.actions, moves.logs, advantages, advantages + moves.values
        kept = complete.flatten().nonzero()[:, 0]
        experience = Experience(*(column.flatten(0, 1).index_select(0, kept) for column in columns))
        rows, games = open_row.T[: self.seats], torch.arange(self.arena.size, device=open_row.device)
        for column in moves:
            column[: self.seats] = column[rows, games]
        moves.decided[: self.seats], moves.ended[: self.seats] = rows >= 0, False
        return experience
