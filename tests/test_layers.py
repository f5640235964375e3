"""Imports run one way, as docs/architecture.md says."""

import ast
import graphlib
import re

import pytest

from tests.constants import ROOT
from tests.modules import module_name

PACKAGE = ROOT / "card_envs"
FACADES = [*PACKAGE.glob("__*.py"), PACKAGE / "engine/__init__.py"]  # they load names from any layer on first use
SOURCES = [path for path in sorted(PACKAGE.rglob("*.py")) if path not in FACADES]


def documented_heights():
    tree = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").split("```")[1]
    rows = re.findall(r"(?m)^  (\S.*?)  ", tree)
    return {name.strip("/").replace("/", "."): -number for number, row in enumerate(rows) for name in row.split()}


def height(module):
    (found,) = [at for name, at in documented_heights().items() if f"{module}.".startswith(f"card_envs.{name}.")]
    return found


MODULES = {module_name(path) for path in SOURCES}


def imports_of(path, modules=MODULES):
    """The modules that a file imports, inside functions too."""
    found = set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            found |= {
                name if (name := f"{node.module}.{alias.name}") in modules else node.module for alias in node.names
            }
    return found


@pytest.mark.parametrize("path", SOURCES, ids=module_name)
def test_a_module_imports_only_from_its_layer_and_below(path):
    imported = imports_of(path)
    assert not {name for name in imported & MODULES if height(name) > height(module_name(path))}
    assert not {name for name in imported if name.split(".")[0] in {"agents", "train", "benchmarks", "tests"}}


def test_no_modules_import_each_other():
    graph = {module_name(path): imports_of(path) & MODULES for path in SOURCES}
    graphlib.TopologicalSorter(graph).prepare()  # its CycleError names them


def test_only_a_game_and_the_tools_for_poker_import_a_game():
    for_poker = {"card_envs.cli.advise", "card_envs.evaluation._real_deals"}
    for path in SOURCES:
        for name in imports_of(path):
            if name.startswith("card_envs.games.") and module_name(path) not in for_poker:
                own, imported = (module.split(".")[:3] for module in (module_name(path), name))
                assert own == imported or (own[-1] in ("kuhn", "leduc") and imported[-1] == "one_card"), path


def test_no_modules_of_the_training_scripts_import_each_other():
    names = {module_name(path): path for path in (ROOT / "train").rglob("*.py")}
    graphlib.TopologicalSorter({name: imports_of(path, names) & {*names} for name, path in names.items()}).prepare()
