"""The table of games: our own, and those that other packages add."""

import re
import warnings
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

import gymnasium

from card_envs import checks

if TYPE_CHECKING:
    from card_envs.engine.ruleset import Ruleset

__all__ = ["GAMES", "Entry", "find", "load", "register"]


class Entry(NamedTuple):
    name: str  # on the command line
    env_id: str
    package: str
    ruleset: Any  # a class, its `module:Class`, or its name in the package's `ruleset` module

    def part(self, name: str) -> Any:
        """An optional class such as `Show`: in the package's module `show`, or in the package itself. Else None."""
        home, inner = import_module(self.package), f"{self.package}.{name.lower()}"
        return getattr(import_module(inner) if hasattr(home, "__path__") and find_spec(inner) else home, name, None)


OWN_GAMES = (
    Entry("poker", "CardEnvs/Poker-v0", "card_envs.games.poker", "Poker"),
    Entry("draw", "CardEnvs/FiveCardDraw-v0", "card_envs.games.poker", "FiveCardDraw"),
    Entry("set", "CardEnvs/Set-v0", "card_envs.games.set", "Set"),
    Entry("27", "CardEnvs/Points27-v0", "card_envs.games.points27", "Points27"),
    Entry("kuhn", "CardEnvs/Kuhn-v0", "card_envs.games.kuhn", "Kuhn"),
    Entry("leduc", "CardEnvs/Leduc-v0", "card_envs.games.leduc", "Leduc"),
)
GAMES: list[Entry] = []

_FOR_EVERY_PROCESS = "For every process to know a game, install it with an entry point in the group card_envs.games."


class _TravellingId(str):
    """An outside game's id in Gymnasium's registry. Pickled, as for a spawned worker, it takes the game along."""

    def __reduce__(self) -> tuple[Any, ...]:
        entry = find(self)
        if isinstance(kind := entry.ruleset, type):
            entry = entry._replace(ruleset=f"{kind.__module__}:{kind.__qualname__}")
        return _arrived, (entry,)

    def __deepcopy__(self, memo: Any) -> str:
        return self


def _arrived(entry: Entry) -> str:
    if all(other.env_id != entry.env_id for other in GAMES):
        add(entry)
    return _TravellingId(entry.env_id)


def find(game: str) -> Entry:
    """The row for an environment id or a command-line name."""
    for entry in GAMES:
        if isinstance(game, str) and (game.lower() == entry.name or game.removeprefix("card_envs:") == entry.env_id):
            return entry
    known = ", ".join(f"{entry.name} ({entry.env_id})" for entry in GAMES)
    raise ValueError(f"unknown game {checks.brief(game)}; the games are {known}")


def load(game: str, /, **options: Any) -> "Ruleset":
    _, env_id, package, ruleset = find(game)
    if isinstance(ruleset, str):
        try:
            ruleset = resolve_name(ruleset if ":" in ruleset else f"{package}.ruleset:{ruleset}")
        except (ImportError, AttributeError, ValueError) as error:
            raise ValueError(f"can't load the rules of {env_id}: {error}. {_FOR_EVERY_PROCESS}") from error
    return _checked_class(ruleset)(env_id, options)


def register(name: str, env_id: str, ruleset: "type[Ruleset] | str") -> None:
    """Add a game. Given as `module:Class`, its ruleset is imported only when it is used.

    Registering a name again with the same id replaces its ruleset, as running a notebook's cell again should.
    """
    if not re.fullmatch(r"\w[\w-]*", checks.text("a game's name", name)):
        raise ValueError(f"a game's name must be one word, not {checks.brief(name)}")
    if not re.fullmatch(r"([\w-]+/)?\w[\w.-]*", checks.text("env_id", env_id)):
        raise ValueError(f"env_id must have the form Namespace/Name-v0, not {checks.brief(env_id)}")
    if isinstance(ruleset, str) and not re.fullmatch(r"[\w.]+:\w+", ruleset):
        raise ValueError(f"as text, a ruleset must have the form module:Class, not {checks.brief(ruleset)}")
    module = ruleset.partition(":")[0] if isinstance(ruleset, str) else _checked_class(ruleset).__module__
    add(Entry(name.lower(), env_id, module.removesuffix(".ruleset"), ruleset))


def add(entry: Entry) -> None:
    for place, other in enumerate(GAMES):
        if other == entry or (other[:2] == entry[:2] and other not in OWN_GAMES):
            GAMES[place] = entry
            return
        if other.name == entry.name or other.env_id == entry.env_id:
            raise ValueError(
                f"can't add {entry.name} ({entry.env_id}): {other.name} ({other.env_id}) is a game already"
            )
    if entry.env_id in gymnasium.registry:
        raise ValueError(f"can't add {entry.name}: {entry.env_id} is another Gymnasium environment")
    views: dict[str, Any] = {
        "entry_point": "card_envs.env:CardEnv",
        "vector_entry_point": "card_envs.vector:CardVectorEnv",
    }
    env_id = entry.env_id if entry in OWN_GAMES else _TravellingId(entry.env_id)
    gymnasium.register(entry.env_id, **views, kwargs={"env_id": env_id})
    GAMES.append(entry)


def add_all_games() -> None:
    """Ours, and those of the installed packages."""
    for entry in OWN_GAMES:
        add(entry)
    for point in entry_points(group="card_envs.games"):
        try:
            if point.attr:
                register(point.name, f"CardEnvs/{point.attr}-v0", f"{point.module}:{point.attr}")
            else:
                point.load()  # a module that calls `register` itself
        except Exception as error:  # one broken package mustn't take the other games with it
            warnings.warn(f"the installed game {point.name} ({point.value}) is left out: {error}", stacklevel=1)


def _checked_class(ruleset: Any) -> "type[Ruleset]":
    from card_envs.engine.ruleset import Ruleset

    if not (isinstance(ruleset, type) and issubclass(ruleset, Ruleset)):
        raise ValueError(
            f"a game's ruleset must be a subclass of card_envs.engine.Ruleset, not {checks.brief(ruleset)}"
        )
    return ruleset
