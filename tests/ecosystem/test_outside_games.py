"""`register`, the entry point group, and `check_game`."""

import json
import pickle

import gymnasium as gym
import pytest

import card_envs
from card_envs import engine, games
from docs.examples.ten import ruleset as ten
from tests.commands import command
from tests.constants import POINTS, POKER, ROOT
from tests.modules import install_game, write_module
from tests.programs import run

TEN = "Outside/Ten-v3"


pytestmark = pytest.mark.usefixtures("forget_games")


@pytest.mark.parametrize("ruleset", [ten.Ten, "docs.examples.ten.ruleset:Ten"])
def test_a_registered_game_is_everywhere(ruleset):
    card_envs.register("Ten", TEN, ruleset)
    assert gym.make(TEN).reset(seed=0)[0].shape == gym.make_vec(TEN, 3).single_observation_space.shape == (7,)
    printed = json.loads(command("eval", "ten", "careful", "--seed", 0, "--json").out)
    assert printed["mean"] == card_envs.evaluate(TEN, "careful", seed=0).mean > 6


@pytest.mark.parametrize("ruleset", [ten.Ten, "docs.examples.ten.ruleset:Ten"])
def test_a_registered_game_reaches_spawned_workers(ruleset):
    card_envs.register("ten", TEN, ruleset)
    envs = gym.make_vec(TEN, 1, vectorization_mode="async", vector_kwargs={"context": "spawn"}, limit=12)
    try:
        assert envs.reset(seed=0)[0].tolist() == gym.make_vec(TEN, 1, limit=12).reset(seed=0)[0].tolist()
    finally:
        envs.close()


def test_a_worker_that_cannot_import_the_class_names_the_entry_point():
    card_envs.register("ten", TEN, type("Unnamed", (ten.Ten,), {}))
    spec = pickle.dumps(gym.spec(TEN))
    del games.GAMES[-1], gym.registry[TEN]
    with pytest.raises(ValueError, match="install it with an entry point"):
        gym.make(pickle.loads(spec))


def test_registering_again_replaces_the_ruleset():
    card_envs.register("ten", TEN, ten.Ten)
    card_envs.register("ten", TEN, type("Twelve", (ten.Ten,), {"defaults": {"limit": 12}}))
    assert games.load("ten").options == {"limit": 12}


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("poker", TEN, ten.Ten), "is a game already"),
        (("ten", POKER, ten.Ten), "is a game already"),
        (("poker", POKER, ten.Ten), "is a game already"),
        (("ten", "CartPole-v1", ten.Ten), "another Gymnasium environment"),
        (("a b", TEN, ten.Ten), "one word"),
        (("ten", "a/b/c", ten.Ten), "Namespace/Name-v0"),
        (("ten", TEN, "Ten"), "module:Class"),
        (("ten", TEN, dict), "subclass of card_envs.engine.Ruleset"),
    ],
)
def test_a_refused_game_changes_nothing(arguments, reason):
    before = games.GAMES.copy(), set(gym.registry)
    with pytest.raises(ValueError, match=reason):
        card_envs.register(*arguments)
    assert (games.GAMES, set(gym.registry)) == before


def test_a_game_of_one_file_has_its_presentation_beside_it(importable):
    write_module(importable, "one_file", "from docs.examples.ten.ruleset import Ten\nclass Show: ...")
    card_envs.register("ten", TEN, "one_file:Ten")
    assert (games.find("ten").part("Show").__module__, games.find("ten").part("Statistics")) == ("one_file", None)


def test_installed_games_load_on_first_use_and_a_broken_one_is_left_out(tmp_path):
    install_game(tmp_path, "own_id = own_id", "broken = no_such_module", "lost = no_such_module:Lost")
    write_module(tmp_path, "own_id", f"import card_envs\ncard_envs.register('dix', '{TEN}', '{ten.__name__}:Ten')")
    program = f"""
import sys, warnings
with warnings.catch_warnings(record=True) as caught:
    import own_id, card_envs.cli, gymnasium
print("numba" in sys.modules, *(warning.message for warning in caught), sep="\\n")
print(gymnasium.make("CardEnvs/Ten-v0").action_space, gymnasium.make("{TEN}").action_space)
sys.argv = "card-envs eval ten careful".split()
card_envs.cli.main()
"""
    heavy, warning, spaces, heading, _ = run("-c", program, PYTHONPATH=f"{tmp_path}:{ROOT}").splitlines()
    assert (heavy, spaces, heading) == ("False", "Discrete(2) Discrete(2)", "careful in CardEnvs/Ten-v0")
    assert warning.startswith("the installed game broken (no_such_module) is left out")


@pytest.mark.parametrize(
    ("env_id", "options"),
    [("draw", {"players": 2}), (POINTS, {"players": 3, "max_games": 2}), ("kuhn", {}), ("leduc", {})],
)
def test_our_games_keep_the_contract(env_id, options, capsys):
    card_envs.check_game(env_id, **options)
    assert capsys.readouterr() == ("", "")


# Each limit switches one flaw on, so that they are compiled only once.
CARELESS_BEGIN, ILLEGAL_PASSIVE_MOVE, ANOTHER_BOT = 11, 12, 13


@engine.rule
def begin(state, tables):
    total = state.total
    ten.begin(state, tables)
    state.total = min(total, 1) if state.limit == CARELESS_BEGIN else 0


@engine.rule
def passive_move(state):
    return ten.STOP if state.limit == ILLEGAL_PASSIVE_MOVE else ten.DRAW


@engine.rule
def bot_at_table(state, tables, kind, effort):
    return ten.DRAW if state.limit == ANOTHER_BOT else ten.bot_at_table(state, tables, kind, effort)


RULES = engine.Rules(begin, ten.play, ten.write_mask, passive_move, ten.observe, bot_at_table, ten.bot_from_observation)
KERNELS = engine.compile_rules(RULES)


def redeal_what_is_seen(self, state, seat, shuffler):
    state.hand = 0


@pytest.mark.parametrize(
    ("changes", "culprit"),
    [
        ({"check": lambda self, options: {"limit": (10,)}}, "`check`"),
        ({"baseline": "nobody"}, "`baseline`"),
        ({"describe": lambda self, state, seat: "♠"}, "`describe`"),
        ({"redeal": redeal_what_is_seen}, "`redeal`"),
        ({"move_text": lambda self, state, move: "draw"}, "`parse` must read 'draw' as action 1"),
        ({"move_text": lambda self, state, move: "hit"}, "`parse` must accept"),
        ({"defaults": {"limit": CARELESS_BEGIN}}, "`begin`"),
        ({"defaults": {"limit": ILLEGAL_PASSIVE_MOVE}}, "`passive_move`"),
        ({"defaults": {"limit": ANOTHER_BOT}}, "`bot_at_table`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_check_game_names_the_function_at_fault(changes, culprit, monkeypatch):
    flawed = type("Flawed", (ten.Ten,), {"__module__": ten.__name__, "kernels": KERNELS, **changes})
    monkeypatch.setattr(ten, "Flawed", flawed, raising=False)  # so that it can be pickled
    card_envs.register("flawed", TEN, flawed)
    with pytest.raises(AssertionError, match=culprit):
        card_envs.check_game(TEN)


def test_an_outside_game_is_played_and_reviewed_with_its_own_bot(tmp_path):
    card_envs.register("ten", TEN, ten.Ten)
    assert command("play", "ten", "--watch", "--level", "easy", "--seed", 1, "--record", tmp_path / "r").status == 0
    assert "played out by careful" in command("review", tmp_path / "r").words
