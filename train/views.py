"""What the learner sees of a game and chooses from. It changes how fast it learns, never what it may know."""

import numpy as np

from card_envs._util.limits import MAX_SEATS
from card_envs.engine.driver import Array
from card_envs.engine.ruleset import Ruleset
from card_envs.games.poker.cards import DISCARD_CHOICES
from card_envs.games.poker.ranking import lookup
from card_envs.games.poker.ranking.hands import STRENGTHS


class View:
    """The whole observation, and an output for each action."""

    secret_count = 0

    def __init__(self, ruleset: Ruleset) -> None:
        self.inputs = np.arange(ruleset.layout.size)
        """The columns of the observation that the network reads."""
        self.heads = np.arange(ruleset.action_count)
        """The network's output for each action. Actions that are never legal together may share one."""

    def secrets(self, states: Array, rows: Array, seats: Array) -> Array:
        """What only the critic is told. It takes luck out of the advantages, and never reaches the policy."""
        return np.empty((len(rows), 0), np.float32)

    def entropy_weights(self) -> Array:
        """How much each output counts in the entropy bonus."""
        return np.ones(self.heads.max() + 1, np.float32)


def _check_game(ruleset: Ruleset, view: str, title: str) -> None:
    if not ruleset.observation_version.startswith(view):
        raise ValueError(f"the view {view!r} is for {title}")


def _columns(ruleset: Ruleset, names: list[str]) -> Array:
    return np.r_[tuple(ruleset.layout.fields[name] for name in names)]


class PokerView(View):
    """Leaves the single cards to the advisor, and chooses only how many of its discards to make."""

    secret_count = 2 * (MAX_SEATS - 1) + 5
    unread = ("ranks", "suits", "discards", "two_draws", "match", "min_bet", "ante", "blinds")
    # Betting needs a high entropy to stay unpredictable. The same on draws would throw good chances away.
    draw_entropy = 0.5

    def __init__(self, ruleset: Ruleset) -> None:
        _check_game(ruleset, "poker", "poker")
        self.inputs = _columns(ruleset, [name for name in ruleset.layout.fields if name not in self.unread])
        thrown = [discard.bit_count() for discard in range(DISCARD_CHOICES)]
        self.draws = max(thrown) + 1
        self.heads = np.r_[thrown, self.draws + np.arange(ruleset.action_count - DISCARD_CHOICES)]

    def secrets(self, states: Array, rows: Array, seats: Array) -> Array:
        places, players = np.arange(MAX_SEATS, dtype=np.int8)[:, None], states["players"][rows]
        clockwise = (seats + places) % players
        in_hand = (states["in_hand"][rows] >> clockwise & 1 == 1) & (places < players)
        profiles = states["profiles"][rows, clockwise] * in_hand
        strengths = lookup.strength_in(profiles).astype(np.float32) / STRENGTHS  # type: ignore[attr-defined]
        values = np.asarray(lookup.expected_value_in(profiles), np.float32)
        strongest, likeliest = strengths[1:].max(axis=0), values[1:].max(axis=0)
        leads = strengths[0] > strongest, values[0] > likeliest, np.tanh(8 * (values[0] - likeliest))
        return np.vstack([strengths[1:], values[1:], strongest, likeliest, *leads]).T

    def entropy_weights(self) -> Array:
        weights = super().entropy_weights()
        weights[: self.draws] = self.draw_entropy
        return weights


class SetView(View):
    """Three numbers a card, and nothing else: the counts follow from them."""

    def __init__(self, ruleset: Ruleset) -> None:
        _check_game(ruleset, "set", "SET")
        super().__init__(ruleset)
        self.inputs = _columns(ruleset, ["board", "picked", "unseen"])


VIEWS: dict[str, type[View]] = {"plain": View, "poker": PokerView, "set": SetView}
