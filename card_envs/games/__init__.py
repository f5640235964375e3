"""The table of games. A new game is a folder beside this file and a row here."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from card_envs import checks

if TYPE_CHECKING:
    from card_envs.engine.ruleset import Ruleset


class Entry(NamedTuple):
    name: str  # on the command line
    env_id: str
    package: str
    ruleset: str  # a class in the package's `ruleset` module


GAMES = [
    Entry("poker", "CardEnvs/Poker-v0", "card_envs.games.poker", "Poker"),
    Entry("draw", "CardEnvs/FiveCardDraw-v0", "card_envs.games.poker", "FiveCardDraw"),
    Entry("set", "CardEnvs/Set-v0", "card_envs.games.set", "Set"),
    Entry("27", "CardEnvs/Points27-v0", "card_envs.games.points27", "Points27"),
]


def find(game: str) -> Entry:
    """The row for an environment id or a command-line name."""
    for entry in GAMES:
        if isinstance(game, str) and (game.lower() == entry.name or game.removeprefix("card_envs:") == entry.env_id):
            return entry
    known = ", ".join(f"{entry.name} ({entry.env_id})" for entry in GAMES)
    raise ValueError(f"unknown game {checks.brief(game)}; the games are {known}")


def load(game: str, /, **options: Any) -> "Ruleset":
    entry = find(game)
    return resolve_name(f"{entry.package}.ruleset:{entry.ruleset}")(entry.env_id, options)
