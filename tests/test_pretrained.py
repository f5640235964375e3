"""The policies that ship. docs/strength.md has the full measurements; these keep the claims true."""

import hashlib

import numpy as np
import pytest

import card_envs
from card_envs import games
from card_envs.agents import PRETRAINED, has_trained
from card_envs.agents._asking import asker_for
from card_envs.games import OWN_GAMES
from card_envs.games.poker.abstraction import Abstraction
from card_envs.games.poker.ranking.hands import FULL_HOUSE
from card_envs.games.set.state import deal_action
from card_envs.policy import Policy
from tests.constants import ALL_IN, CALL, FOLD, POT, SMALLEST_RAISE, STAND, TWICE_POT
from tests.playing import Blind

SEED = 2718
VARIANTS = "poker-required", "poker-fixed", "draw-fixed"
TABLES = [("draw", {}), ("poker", {}), ("poker", {"final_call": "required"})]
every_table = pytest.mark.parametrize(("game", "rules"), TABLES, ids=["draw", "poker", "poker-required"])


def raises_once(*actions, facing_a_raise):
    """Like `Blind`, but with its own answer to a raise."""
    fields, opening = card_envs.new_game("draw").ruleset.layout.fields, Blind(*actions)

    def agent(observations, masks):
        raised = (observations[:, fields["to_call"].start] > 0) & observations[:, fields["raises"]].any(axis=1)
        return np.where(raised, facing_a_raise, opening(observations, masks))

    return agent


def all_in_from(category):
    """With that or better it goes all-in. Otherwise it checks or folds, and it draws as advised."""
    fields = card_envs.new_game("draw").ruleset.layout.fields

    def agent(observations, masks):
        strong = observations[:, fields["category"]].argmax(axis=1) >= category
        weak = np.where(observations[:, fields["to_call"].start] > 0, FOLD, CALL)
        bets = np.where(strong, np.where(masks[:, ALL_IN], ALL_IN, CALL), weak)
        draws = observations[:, fields["advised_discard"]].astype(int) @ (1 << np.arange(5))
        return np.where(masks[:, STAND], draws, bets)

    return agent


def blind_agents():
    return {
        "pat and all-in": Blind(ALL_IN, POT, SMALLEST_RAISE, CALL, STAND),
        "draw two and all-in": Blind(ALL_IN, POT, SMALLEST_RAISE, CALL, 0b11000),
        "pat and the smallest raise": Blind(SMALLEST_RAISE, CALL, STAND),
        "raise once, then call": raises_once(POT, SMALLEST_RAISE, CALL, 0b11100, facing_a_raise=CALL),
        "all-in first, or fold": raises_once(ALL_IN, POT, SMALLEST_RAISE, CALL, STAND, facing_a_raise=FOLD),
        "raise once, then fold": raises_once(TWICE_POT, POT, SMALLEST_RAISE, CALL, STAND, facing_a_raise=FOLD),
    }


@pytest.mark.parametrize(
    ("folder", "digest"), [(".", "527685aaf8ab2dc0"), ("2", "9f6e5529f361c670"), ("3", "6762fe418c20b1d2")]
)
def test_a_generation_never_changes(folder, digest):
    files = b"".join(path.read_bytes() for path in sorted((PRETRAINED / folder).glob("*.safetensors")))
    assert hashlib.sha256(files).hexdigest()[:16] == digest


def test_each_of_our_games_has_a_trained_policy_or_an_equilibrium():
    rulesets = [games.load(entry.name) for entry in OWN_GAMES]
    assert all(has_trained(ruleset) != (ruleset.baseline == "equilibrium") for ruleset in rulesets)


def test_the_third_generation_is_small_and_exists_wherever_the_second_does():
    assert sum(path.stat().st_size for path in PRETRAINED.glob("3/*.safetensors")) < 8_000_000
    second, third = (card_envs.make_agent(spec, "27").policy.tensors() for spec in ("trained:2", "trained:3"))
    assert all(np.array_equal(second[name], third[name]) for name in second)


def test_the_second_generation_is_small_and_tells_how_it_was_made():
    paths = list(PRETRAINED.glob("2/*.safetensors"))
    assert {path.stem for path in paths} == {"poker", "draw", "set", "27", *VARIANTS}
    assert sum(path.stat().st_size for path in paths) < 12_000_000
    assert all(Policy.load(path).settings["game"] == path.stem.partition("-")[0] for path in paths)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "options"),
    [
        (game, rules | table)
        for game, rules in TABLES
        for table in ({}, {"players": 2}, {"players": 6}, {"limit": "fixed"})
    ],
    ids=str,
)
def test_poker_beats_the_scripted_tables(game, options):
    close_call = (game, options) == ("draw", {})
    for bot, episodes in (("advisor", 600_000 if close_call else 40_000), ("caller", 20_000), ("bluffer", 10_000)):
        assert card_envs.evaluate(game, "trained", opponents=bot, episodes=episodes, seed=SEED, **options).ci95[0] > 0


@pytest.mark.slow
@every_table
@pytest.mark.parametrize(
    "table",
    [
        *({}, {"players": 2}, {"ante": 5}, {"ante": 25, "players": 2}, {"limit": "fixed"}),
        *({"limit": "fixed", "ante": 3}, {"limit": "fixed", "ante": 3, "players": 3}),
        *({"blinds": [2, 4]}, {"blinds": [5, 10], "players": 6}, {"blinds": [10, 20]}),
    ],
    ids=str,
)
def test_no_agent_that_ignores_its_cards_wins(game, rules, table):
    for name, agent in blind_agents().items():
        options = {"min_bet": 2, **rules, **table}
        assert card_envs.evaluate(game, agent, opponents="trained", episodes=6000, seed=SEED, **options).mean < 0, name


@pytest.mark.slow
@every_table
@pytest.mark.parametrize(("players", "stacks"), [(2, 2000), (4, 400), (4, 2000), (6, 10)])
def test_no_agent_wins_by_going_all_in_with_strong_hands(game, rules, players, stacks):
    options = {"players": players, "stacks": stacks, "episodes": 30_000, "seed": SEED, **rules}
    for least in (2, 3, 4):
        assert card_envs.evaluate(game, all_in_from(least), opponents="trained", **options).ci95[0] < 0, least


def chances_with(hand, line="", **options):
    """Of `trained` in FiveCardDraw, by move, after the public moves of the line."""
    game = card_envs.new_game("draw", 0, setup={"button": 0}, **{"players": 2} | options)
    abstraction = Abstraction(game.ruleset)
    position = abstraction.follow(abstraction.opening(game), line.split(", ") if line else [])
    hands = np.array([abstraction.parse_hand(position, hand)])
    states, observations, masks = abstraction.holding(position.states, np.zeros(1, int), hands)
    chances = card_envs.make_agent("trained", game).probabilities(observations, masks)[0]
    return {game.ruleset.move_text(states[0], action): chances[action] for action in np.flatnonzero(masks[0])}


def test_it_folds_aces_to_an_all_in_of_500_big_blinds():
    assert chances_with("Ah Ad 9c 5c 2d", "all-in", stacks=1000)["fold"] > 0.99


def test_it_tells_the_seats_apart_and_is_looser_later():
    game = card_envs.new_game("draw", 0, players=6)
    asker = asker_for(card_envs.make_agent("trained", game), game.ruleset)
    first, dealt = asker.abstraction.opening(game), asker.abstraction.fine.dealt
    opened = [1 - asker.strategy_at(first.after(*[FOLD] * folds))[1][0] @ dealt for folds in range(5)]
    assert 0.08 < opened[0] < 0.25 and np.diff(opened).min() > 0.005
    jacks = [chances_with("Js Jd 8h 5c 2d", ", ".join(["fold"] * folds), players=6)["fold"] for folds in range(3)]
    assert jacks[0] > jacks[1] > jacks[2]


@pytest.mark.parametrize("stacks", [6, 8, 10])
def test_with_a_short_stack_it_plays_ace_king_about_as_well_as_the_solver(stacks):
    hand, spot = "Ah Kd 9c 5c 2d", card_envs.solve("draw", stacks=stacks)
    chances, values = chances_with(hand, stacks=stacks), spot.values[spot.class_of(hand)]
    assert chances["fold"] < 0.1
    assert np.dot([chances[move] for move in spot.moves], values) > values.max() - 0.04


def test_against_a_pat_hand_it_gives_up_a_small_pair_for_the_flush_as_the_solver_does():
    hand, line = "5s 5d 8s Ks 2s", "raise 6, call, stand"
    for chances in (chances_with(hand, line), card_envs.solve("draw", line).for_hand(hand)):
        assert max(chances, key=chances.get) == "discard 5d"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "limit", "most"), [("draw", "none", 0.25), ("draw", "fixed", 0.1), ("poker", "none", 0.45)]
)
def test_a_best_response_wins_little(game, limit, most):
    options = {"limit": limit, "final_call": "required"}
    assert card_envs.exploitability(game, "trained", nodes=200_000, episodes=2, seed=SEED, **options).model < most


@pytest.mark.parametrize("game", ["poker", "draw"])
def test_poker_makes_no_laughable_plays(game):
    games = card_envs.AllSeats(game, 2048, stacks="random", final_call="required")
    agent, fields = card_envs.make_agent("trained", games, SEED), games.observation_fields
    turns, full_houses, bets, overbets = games.reset(SEED), 0, 0, 0
    for _ in range(30):
        actions = agent(turns.observations, turns.masks)
        drawing = turns.masks[:, STAND] == 1
        free = drawing | (turns.observations[:, fields["to_call"]][:, 0] == 0)
        assert not (actions[free] == FOLD).any()
        full = drawing & (turns.observations[:, fields["category"]][:, FULL_HOUSE] == 1)
        assert (actions[full] == STAND).all()
        full_houses += np.count_nonzero(full)
        pots, stacks = (turns.observations[:, fields[name].start] for name in ("pot", "effective_stack"))
        overbets += np.count_nonzero((actions == ALL_IN) & (stacks * (1 - pots) > 4 * pots * (1 - stacks)))
        bets += np.count_nonzero(actions > CALL)
        turns = games.step(actions)
    assert full_houses > 10
    assert overbets < (0.08 if game == "poker" else 0.04) * bets  # of more than four times the pot


@pytest.mark.parametrize("players", [2, 3, 4])
def test_27_points_wins_its_share_against_experts(players):
    result = card_envs.evaluate("27", "trained", opponents="expert", players=players, episodes=12_000, seed=SEED)
    assert result.win_rate == pytest.approx(1 / players, abs=0.01)


def test_set_finds_nearly_all():
    # Rounding picks among equally good SETs, so each processor plays other games: the sample must not rest on its seed.
    assert card_envs.evaluate("set", "trained", episodes=5000, seed=SEED).ci95[0] > 8.9


def sets_found(spec, claims, deals):
    """The mean reward of an agent that takes over after greedy's first claims and some needless deals."""
    size = 60
    games = card_envs.AllSeats("set", size)
    greedy, agent, turns = card_envs.make_agent("greedy", games), card_envs.make_agent(spec, games), games.reset(SEED)
    for _ in range(3 * claims):
        turns = games.step(greedy(turns.observations, turns.masks))
    for _ in range(deals):
        turns = games.step(np.full(size, deal_action(27)))
    playing, total = np.ones(size, bool), 0.0
    while playing.any():
        turns = games.step(agent(turns.observations, turns.masks))
        total += turns.rewards[playing].sum()
        playing &= ~(turns.terminated | turns.truncated)
    return total / size


@pytest.mark.parametrize(("claims", "deals"), [*((0, deals) for deals in range(1, 7)), (1, 5), (3, 3)])
def test_set_does_no_worse_than_greedy_after_extra_deals(claims, deals):
    assert sets_found("trained", claims, deals) >= sets_found("greedy", claims, deals)
