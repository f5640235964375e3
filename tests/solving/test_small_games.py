"""The engine on Kuhn and Leduc poker, against published figures and against OpenSpiel."""

import json

import numpy as np
import pytest

import card_envs
from card_envs.agents._solver import resolver_of
from card_envs.solving import passes
from card_envs.solving.cfr import Cfr
from tests.commands import command

UNIFORM = {"kuhn": 0.458333, "leduc": 2.373611}


class Hashed:
    """A policy with no sense: its logits are a random linear function of the observation, suits included."""

    def __init__(self, game, seed, sharpness):
        ruleset = card_envs.games.load(game)
        self.weights = sharpness * np.random.default_rng(seed).normal(size=(ruleset.layout.size, ruleset.action_count))

    def probabilities(self, observations, masks):
        logits = np.where(masks, observations @ self.weights, -np.inf)
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)

    def __call__(self, observations, masks):
        return self.probabilities(observations, masks).argmax(axis=-1)


@pytest.mark.parametrize(("game", "value"), [("kuhn", -1 / 18), ("leduc", -0.085606)])
def test_cfr_finds_the_value_of_the_game(game, value):
    deal = card_envs.new_game(game, 0, setup={"first": 0})
    abstraction = resolver_of(deal.ruleset).abstraction
    model, opening = abstraction.model, abstraction.opening(deal)
    nodes, ranges = opening.new_tree().grow(abstraction.menu(opening, None)).nodes, {0: model.dealt, 1: model.dealt}
    cfr = Cfr(nodes, model, ranges)
    assert cfr.solve(1e-4, 5000) <= 1e-4
    values = passes.run(passes.memory_for(nodes, model, cfr.strategy(), ranges), 0, ranges, passes.FOLLOW)
    assert model.dealt @ values / (model.dealt @ model.met(0, model.dealt)) == pytest.approx(value, abs=1e-4)
    assert card_envs.solve(game).value == pytest.approx(value, abs=5e-4)


@pytest.mark.parametrize("game", UNIFORM)
def test_a_uniform_policy_has_its_published_exploitability(game):
    result = card_envs.exploitability(game, "random")
    assert result.mean == pytest.approx(UNIFORM[game], abs=2e-6) and result.ci95 == (result.mean, result.mean)
    assert result.exact and result.warning is None and result.mbb == pytest.approx(1000 * result.mean)
    printed = json.loads(command("exploitability", game, "random", "--json").out)
    assert (printed["mean"], printed["exact"], printed["warning"]) == (result.mean, True, None)


@pytest.mark.parametrize("game", UNIFORM)
@pytest.mark.parametrize(("seed", "sharpness"), [(0, 0.3), (1, 1), (2, 1000)])
def test_exploitability_is_open_spiels(game, seed, sharpness):
    pyspiel = pytest.importorskip("pyspiel", reason="needs the bench extra")
    theirs, agent, table = pyspiel.load_game(f"{game}_poker"), Hashed(game, seed, sharpness), {}
    states = [theirs.new_initial_state()]
    for state in states:
        if not state.is_terminal():
            states += map(state.child, state.legal_actions())
        if state.is_player_node():
            chances = agent.probabilities(
                np.array(state.information_state_tensor()), np.array(state.legal_actions_mask())
            )
            table[state.information_state_string()] = [(action, chances[action]) for action in state.legal_actions()]
    assert card_envs.exploitability(game, agent).mean == pytest.approx(pyspiel.exploitability(theirs, table), abs=1e-5)


@pytest.mark.parametrize("game", UNIFORM)
def test_the_re_solving_agent_is_hardly_exploitable(game):
    assert 0 <= card_envs.exploitability(game, "solver").mean < 0.001


def test_an_agent_keyed_on_its_information_state_is_asked_about_real_ones_only():
    agent, known = Hashed("leduc", 1, 1), {}
    games = [
        card_envs.new_game("leduc", 0, setup={"first": first, "deck": [*cards]})
        for first in range(2)
        for cards in np.ndindex(6, 6, 6)
        if len(set(cards)) == 3 and cards[1] == min({*range(6)} - {cards[0], cards[2]})
    ]
    games += [
        card_envs.new_game("leduc", 0, setup={"first": game.seat, "deck": game.state.deck[[1, 0, 2]].tolist()})
        for game in games
    ]
    for game in games:
        chances = agent.probabilities(game.observation(), game.action_mask())
        known[game.information_state()] = {action: chances[action] for action in game.legal_actions()}
        for action in game.legal_actions():
            (later := game.clone()).play(action)
            games += [later] * (not later.done)

    class Table:
        def strategy(self, game):
            return known[game.information_state()]

    assert card_envs.exploitability("leduc", Table()).mean == pytest.approx(
        card_envs.exploitability("leduc", agent).mean
    )


def test_the_exact_response_wins_that_much_at_the_table():
    result = card_envs.exploitability("kuhn", "random")
    seated = card_envs.evaluate("kuhn", result.agent, opponents="random", episodes=1200, seed=0)
    assert seated.ci95[0] < result.mean < seated.ci95[1] and seated.illegal == 0


def test_the_public_card_stands_in_a_line_and_leaves_the_ranges():
    due = card_envs.solve("leduc", "bet, call")
    assert due.seat is None and due.moves == due.classes
    spot = due.after("Ks")
    assert spot.seat == 0 and not spot.ranges[:, spot.classes.index("Ks")].any()
    assert spot.for_hand("K") == spot.for_hand("Kh") and np.allclose(spot.strategy.sum(axis=1), 1)
    game = card_envs.new_game("leduc", 0, setup={"first": 0, "deck": "Js Qh Ks"})
    for move in ("bet", "call"):
        game.play(move)
    assert card_envs.solve(game).line == ["bet", "call", "Ks"]
    assert np.array_equal(card_envs.solve(game).strategy, spot.strategy)
