"""The user's own Python files, carried to workers that don't share this machine's folders.

Ray's `py_modules` is fixed when a connection opens, so it can't serve one that the user opened, or code edited since.
"""

import atexit
import importlib
import shutil
import site
import sys
import sysconfig
import tempfile
from collections.abc import Iterable
from pathlib import Path

Sources = dict[str, bytes]
"""Files by their path below a folder on `sys.path`."""

_installed: Sources = {}


def collect(modules: Iterable[str]) -> Sources:
    """The modules and packages that were imported from the working folder, or from beside one of `modules`."""
    homes = {name: _homes(name) for name in list(sys.modules) if "." not in name and name.isidentifier()}
    folders = {Path.cwd(), *(home.parent for name in modules for home in homes.get(name.partition(".")[0], []))}
    libraries = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    folders -= {Path(folder).resolve() for folder in libraries}
    return {
        file.relative_to(home.parent).as_posix(): file.read_bytes()
        for name, places in homes.items()
        for home in places
        if home.parent in folders and home.stem == name and name not in {"card_envs", "__main__"}
        for file in (home.rglob("*.py") if home.is_dir() else [home])
        if file.suffix == ".py" and file.is_file()
    }


def install(sources: Sources) -> bool:
    """Make `sources` importable here, ahead of any older copy. Returns whether they were new."""
    if sources == _installed:
        return False
    folder = tempfile.mkdtemp(prefix="card-envs-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name, content in sources.items():
        file = Path(folder, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    replaced = {name.partition("/")[0].removesuffix(".py") for name in sources}
    for name in [name for name in sys.modules if name.partition(".")[0] in replaced]:
        del sys.modules[name]
    sys.path.insert(0, folder)
    importlib.invalidate_caches()
    _installed.clear()
    _installed.update(sources)
    return True


def _homes(name: str) -> list[Path]:
    """A module's file, or a package's folders."""
    spec = getattr(sys.modules.get(name), "__spec__", None)
    if spec is None:
        return []
    places = spec.submodule_search_locations or ([spec.origin] if spec.has_location else [])
    return [Path(place).parent.resolve() / Path(place).name for place in places]
