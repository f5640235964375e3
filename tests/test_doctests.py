"""The examples in docstrings."""

import doctest
from importlib import import_module

import pytest

from tests.constants import ROOT
from tests.modules import module_name

MODULES = [
    module_name(path)
    for path in sorted((ROOT / "card_envs").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("module", MODULES)
def test_docstring_examples(module):
    failed, attempted = doctest.testmod(import_module(module))
    assert attempted and not failed
