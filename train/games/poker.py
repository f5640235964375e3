"""Poker: its settings, the learner's view with the critic's secrets, self-play's tables, and an exploiter's mask."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from card_envs._util.limits import MAX_SEATS
from card_envs.agents import BatchAgent, kind_of, make_agent
from card_envs.all_seats import AllSeats
from card_envs.engine.ruleset import Ruleset
from card_envs.games.poker.cards import DISCARD_CHOICES, DISCARD_SIZES, HAND_SIZE
from card_envs.games.poker.ranking import lookup
from card_envs.games.poker.ranking.hands import STRENGTHS
from card_envs.games.poker.ruleset import Poker
from card_envs.games.poker.state import FOLD
from train.keywords import NONE, SELF
from train.view import View, columns

SETTINGS: dict[str, Any] = {
    "steps": 2_500_000,
    "view": "poker",
    "restriction": "sensible",
    "sample": True,
    "reward_scale": 0.1,
    "entropy": [0.05, 0.005],
    "gae_lambda": 0.8,
}
SELF_PLAY: dict[str, Any] = {
    "steps": 80_000_000,
    "interval": 1_000_000,
    "restriction": "sound",
    "tables": "poker",
    "rollout": 64,
    "explorer_share": 1.0,
    "weight_decay": 0.05,
    "barrier": [0.006, 0.0005],
    "batch": 2048,
    "epochs": 1,
    "learning_rate": [1.2e-3, 1e-4],
    "entropy": [0.05, 0.008],
    "averaging": 0.006,
    "pull": 0.05,
}
SELF_PLAY_BY_GAME: dict[str, dict[str, Any]] = {
    # The advisor's honest raises teach the learner to fold too much, and here a few of its tables are enough.
    "CardEnvs/Poker-v0": {"bot_share": 0.05, "explorer_entropy": 0.012, "explorer_barrier": 0.0025},
    "CardEnvs/FiveCardDraw-v0": {"steps": 150_000_000, "interval": 2_000_000, "averaging": 0.004},
}
STANDARD_SHARE = 0.55  # of the tables of self-play
PROBE_GAMES, PROBE_STEPS = 1024, 40


def defaults(ruleset: Ruleset, asked: dict[str, Any]) -> dict[str, Any]:
    chosen = SETTINGS | (SELF_PLAY | SELF_PLAY_BY_GAME[ruleset.env_id] if asked["opponents"] == SELF else {})
    if not ruleset.options["advice"] or asked.get("restriction", "") in (None, NONE):
        return chosen | {"view": "plain", "restriction": None}
    return chosen


class PokerView(View):
    """Leaves the single cards to the advisor, and chooses only how many of its discards to make."""

    secret_count = 2 * (MAX_SEATS - 1) + 5
    unread = ("ranks", "suits", "discards", "two_draws", "match", "min_bet", "ante", "blinds")

    def __init__(self, ruleset: Ruleset) -> None:
        if not isinstance(ruleset, Poker):
            raise ValueError("the view 'poker' is for poker")
        self.inputs = columns(ruleset, (name for name in ruleset.layout.fields if name not in self.unread))
        draws, bets = HAND_SIZE + 1, ruleset.action_count - DISCARD_CHOICES
        self.heads = torch.tensor([*DISCARD_SIZES, *range(draws, draws + bets)])
        # Betting needs a high entropy to stay unpredictable. The same on draws would throw good chances away.
        self.entropy_weights = torch.tensor([0.5] * draws + [1.0] * bets)

    def secrets(self, state: Callable[[str], Tensor], seats: Tensor) -> Tensor:
        """The other players' hands, clockwise, and how the seat's own compares."""
        places, players = torch.arange(MAX_SEATS, device=seats.device)[:, None], state("players")
        clockwise = (seats + places) % players
        in_hand = (state("in_hand") >> clockwise & 1) * (places < players)
        profiles: Any = state("profiles").long().T.gather(0, clockwise) * in_hand
        strengths: Any = lookup.strength_in(profiles) / STRENGTHS
        values: Any = lookup.expected_value_in(profiles)
        strongest, likeliest = strengths[1:].amax(0), values[1:].amax(0)
        leads = strengths[0] > strongest, values[0] > likeliest, torch.tanh(8 * (values[0] - likeliest))
        return torch.vstack([strengths[1:], values[1:], strongest, likeliest, *leads]).T


def random_table(ruleset: Ruleset, generator: np.random.Generator, given: dict[str, Any]) -> dict[str, Any]:
    """Mostly the standard table; otherwise any number of players, with stacks as a match leaves them."""
    if not isinstance(ruleset, Poker):
        raise ValueError("the tables 'poker' are for poker")
    options: dict[str, Any] = {}
    if ruleset.defaults["final_call"] == "optional" and generator.random() < 0.6:
        options["final_call"] = "required"  # the harder of the two
    if generator.random() < STANDARD_SHARE or given.keys() & {"players", "stacks"}:  # the two belong together
        return options
    players = options["players"] = int(generator.choice([2, 2, 2, 3, 3, 4, 4, 5, 6, 6]))
    kind = generator.random()
    if kind < 0.3:
        options["stacks"] = "random"
    elif kind < 0.7:
        chips = ruleset.defaults["stacks"] * generator.integers(players, MAX_SEATS + 1)  # of those who have left, too
        options["stacks"] = (1 + generator.multinomial(chips - players, generator.dirichlet([1] * players))).tolist()
    return options


def tightest_restriction(game: str, agent: str, options: dict[str, Any]) -> dict[str, Any]:
    """Let an exploiter spend no steps on bets in the optional round, if the agent can't be scared by them."""
    batch = AllSeats(game, PROBE_GAMES, **options)
    target, prober, ruleset = make_agent(agent, batch, 0), make_agent("random", batch, 0), batch.ruleset
    if kind_of(target) is not BatchAgent or not ruleset.options["advice"]:
        return {}
    turns = batch.reset(seed=0)
    for _ in range(PROBE_STEPS):
        free = ruleset.restrictions["sensible"](turns.observations, turns.masks)[:, FOLD] == 0
        if (free & (target(turns.observations, turns.masks) == FOLD)).any():
            return {}
        turns = batch.step(prober(turns.observations, turns.masks))
    return {"restriction": "sound"}
