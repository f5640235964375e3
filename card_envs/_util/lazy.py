"""Names that load on first use, which keeps numba out of an import."""

from collections.abc import Callable, Collection, Sequence
from importlib import import_module
from typing import Any


def loader(package: str, names: Collection[str], homes: Sequence[str]) -> Callable[[str], Any]:
    """A package's `__getattr__`. Each of `names` is one of the modules `homes`, or lies in the first that has it."""

    def load(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        if own := [home for home in homes if home.endswith(f".{name}")]:
            return import_module(own[0], package)
        modules = (import_module(home, package) for home in homes)
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    return load
