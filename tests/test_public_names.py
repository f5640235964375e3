"""What programs are written against. These lists may grow, but nothing in them may change or go."""

import ast
import inspect
from importlib import import_module
from pkgutil import iter_modules, resolve_name

import gymnasium as gym
import pytest
import typer.main

import card_envs
from card_envs import games
from tests.constants import ROOT
from tests.pages import PAGES, program_of

SIGNATURES = {
    "card_envs:make_agent": "spec env seed * deterministic",
    "card_envs:evaluate": "env_id agent * opponents episodes seed threads ray progress details options",
    "card_envs:compare": "env_id first second * episodes seed ray",
    "card_envs.wrappers:MaskInObservation.__init__": "self env keys",
    "card_envs.wrappers:TextEnv": "env tries",
    "card_envs.games.poker.chart:policy_chart": "agent game",
    "card_envs.games.poker.chart:move_chances": "agent game",
    "card_envs:ladder": "env_id agents * episodes seed ray progress options",
    "card_envs:register": "name env_id ruleset",
    "card_envs:check_game": "env_id options",
    "card_envs:solve": "game line * accuracy sizes ranges against options",
    "card_envs:exploitability": "env_id agent * episodes nodes seed progress options",
    "card_envs:new_game": "env_id seed * setup options",
    "card_envs:AllSeats": "env_id num_games * threads on_illegal device copy options",
    "card_envs:AllSeats.reset": "self seed setup",
    "card_envs:AllSeats.step": "self actions",
    "card_envs:RecordGames": "env path names",
    "card_envs:Evaluation": "mean ci95 episodes win_rate truncated illegal warning returns statistics",
    "card_envs:Game.play": "self move",
    "card_envs:Game.observation": "self seat",
    "card_envs:Game.text": "self seat",
    "card_envs:Game.resample": "self seat seed",
    "card_envs.all_seats:Turns": "seats observations masks rewards terminated truncated",
    "card_envs.env:CardEnv": "env_id * opponents on_illegal render_mode shown setup options",
    "card_envs.vector:CardVectorEnv": "env_id num_envs * autoreset_mode threads max_episode_steps opponents on_illegal "
    "render_mode setup device copy options",
    "card_envs.sb3:make_vec_env": "env_id n_envs seed options",
    "card_envs.sb3:export": "model path env_id * sample normalizer options",
    "card_envs.pettingzoo:env": "env_id",
    "card_envs.policy:Policy.load": "path",
    "card_envs.games.poker:evaluate_hand": "cards",
    "card_envs.games.poker:advise": "hand simulations dead value seed",
    "card_envs.games.poker:Hand": "strength category title",
    "card_envs.games.poker:Choice": "keep discard value chances standard_error action",
    "card_envs.games:Entry": "name env_id package ruleset",
    "card_envs.engine.driver:Rules": "begin play write_mask passive_move observe bot_at_table bot_from_observation",
    "card_envs.engine.driver:slot_dtype": "state most_actions",
    "train.settings:for_game": "game options opponents layers",
    "train.settings:Settings": "game options opponents seed steps interval episodes view network hidden * supervised",
    "train.trainer:Trainer": "settings",
}
# What the manual and the examples import or read, the game author's names among them.
MEMBERS = {
    "card_envs": "Game checks",
    "card_envs:Game": "action_mask clone done env_id is_out move_text players returns seat seed truncated ruleset "
    "legal_actions history information_state prompt",
    "card_envs.agents": "PRETRAINED",
    "card_envs.checks": "one_of whole",
    "card_envs.display.canvas": "BLACK GOLD GREY HEIGHT PLATE RED WHITE WIDTH Canvas",
    "card_envs.display.drawing": "BLACK_INK RED_INK Block columns",
    "card_envs.display.look": "FAINT GOOD KEY NAME_WIDTH counted listed",
    "card_envs.limits": "MAX_COUNT MAX_SEATS",
    "card_envs.display.presentation": "HintRequest News Position Presentation",
    "card_envs.display.presentation:Presentation": "rules table picture opening narrate final_position outcome result "
    "summary comparison keys all_keys question translate hint title",
    "card_envs.engine": "TERMINATED TRUNCATED Array Caution Coach Encoder HintRequest Layout News Note Offer Position "
    "Presentation Record Restriction Rules Ruleset Style bits checks compile_rules lower_case pay rng rule "
    "scratch_numbers slot_dtype state_dtype",
    "card_envs.engine.bits": "count has lowest members nth",
    "card_envs.engine.driver": "Array Rules compile_rules slot_dtype",
    "card_envs.engine.jit": "Record rule",
    "card_envs.engine.layout:Layout": "add",
    "card_envs.engine.rng": "CARDS Streams below start_deal",
    "card_envs.engine.ruleset:Ruleset": "check describe move_text option_fields parse redeal setup_fields translate "
    "action_count layout observation_version tables training_aids observation_options bots_with_effort "
    "hidden_information restrictions",
    "card_envs.engine.scratch": "scratch_numbers",
    "card_envs.engine.state": "TERMINATED TRUNCATED pay state_dtype",
    "card_envs.games": "GAMES",
    "card_envs.policy:Policy": "shape restriction",
    "train.settings": "Settings",
    "train.trainer:Trainer": "learn_rollout policy steps",
    "agents.advisor": "Advisor make",
    "agents.sb3_model": "ModelAgent make",
    "agents.search": "Search make",
}

_POKER_OPTIONS = "players stacks ante blinds min_bet final_call episode max_hands advice limit level_hands"
ENVIRONMENTS = {
    "CardEnvs/Poker-v0": ("poker", 180, 39, _POKER_OPTIONS, "random advisor advisor:10 caller bluffer"),
    "CardEnvs/FiveCardDraw-v0": ("draw", 180, 39, _POKER_OPTIONS, "random advisor advisor:10 caller bluffer"),
    "CardEnvs/Set-v0": ("set", 86, 29, "attributes wrong_claim needless_deal max_steps auto_stop", "greedy expert:6"),
    "CardEnvs/Points27-v0": ("27", 121, 14, "players max_games nearness", "random expert"),
}
FLAGS = {
    "card_envs.cli.play:play": "--opponents --players --names --simulations --seed --record --results --ascii -o "
    "--level --resume --watch --pace --no-rules",
    "card_envs.cli.web:web": "--port --no-browser --record --agent",
    "card_envs.cli.replay:replay": "--seat --ascii --json",
    "card_envs.cli.review:review": "--seat --last --seed --ascii --json --against",
    "card_envs.cli.drill:drill": "--from --count --seed -o",
    "card_envs.cli.advise:advise": "--simulations --dead --value --top --seed --json",
    "card_envs.cli.evaluate:evaluate": "--opponents --episodes --seed --threads --ray -o --json --details",
    "card_envs.cli.ladder:ladder": "--episodes --seed --ray -o --json",
    "train.__main__:train": "--out --steps --opponents --seed --resume --overwrite -o --set --device",
    "card_envs.cli.solve:solve": "--hand --against --sizes --accuracy --chart -o --json",
    "card_envs.cli.exploitability:exploitability": "--episodes --nodes --seed -o --json",
    "train.solve.__main__:solve": "--out --minutes --iterations --seed --resume --overwrite -o --set",
    "train.exploit:exploit": "--steps --episodes --out --seed -o --set --json --device",
    "train.sweep:sweep": "--seeds --out --steps --opponents --resume --overwrite --ray -o --set --json",
    "benchmarks.__main__:benchmark": "--only --seconds --chart --json",
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_function_keeps_its_arguments(name):
    in_order, _, by_name = (part.split() for part in SIGNATURES[name].partition("*"))
    arguments = list(inspect.signature(resolve_name(name)).parameters)
    assert arguments[: len(in_order)] == in_order
    assert set(by_name) <= set(arguments)


@pytest.mark.parametrize("name", MEMBERS)
def test_a_module_or_class_keeps_its_members(name):
    assert [member for member in MEMBERS[name].split() if not hasattr(resolve_name(name), member)] == []


@pytest.mark.parametrize("env_id", ENVIRONMENTS)
def test_an_environment_keeps_what_agents_read(env_id):
    env = gym.make(env_id).unwrapped
    assert all(hasattr(env, name) for name in ("observation_fields", "action_masks"))
    assert all(hasattr(env.ruleset, name) for name in ("env_id", "options", "players", "baseline"))


@pytest.mark.parametrize("env_id", ENVIRONMENTS)
def test_an_environment_keeps_its_name_spaces_options_and_agents(env_id):
    name, inputs, actions, options, bots = ENVIRONMENTS[env_id]
    env, ruleset = gym.make(env_id), games.load(name)
    assert (ruleset.env_id, env.observation_space.shape, env.action_space.n) == (env_id, (inputs,), actions)
    assert set(options.split()) <= set(ruleset.defaults)
    assert all(ruleset.find_bot(spec) for spec in bots.split())


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_keeps_its_flags(command):
    app = typer.Typer()
    app.command()(resolve_name(command))
    assert set(FLAGS[command].split()) <= {
        flag for option in typer.main.get_command(app).params for flag in option.opts + option.secondary_opts
    }


def documented_imports():
    """What the manual, its example and the agents to copy import from the package, as (module, name)."""
    examples = [*(ROOT / "agents").glob("*.py"), *(ROOT / "docs/examples").rglob("*.py")]
    for source in [*map(program_of, PAGES), *(path.read_text(encoding="utf-8") for path in examples)]:
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("card_envs."):
                yield from ((node.module, alias.name) for alias in node.names)


def test_every_public_module_lists_its_names():
    """Public are the top level, each game's package, and whatever the manual imports from."""
    found = [
        info.name for package in (card_envs, games) for info in iter_modules(package.__path__, f"{package.__name__}.")
    ]
    modules = {name: import_module(name) for name in [*found, *dict(documented_imports())] if "._" not in name}
    assert [name for name, module in modules.items() if not hasattr(module, "__all__")] == []
    assert all(hasattr(module, name) for module in [card_envs, *modules.values()] for name in module.__all__)
    assert [(module, name) for module, name in documented_imports() if name not in modules[module].__all__] == []


def test_a_package_that_loads_its_names_late_offers_no_others():
    assert not hasattr(card_envs, "np") and not hasattr(import_module("card_envs.engine"), "numba")
