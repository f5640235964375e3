"""The folders, games and actions that tests name."""

from pathlib import Path

from card_envs import games

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests/fixtures"

NAMES, IDS = [entry.name for entry in games.GAMES], [entry.env_id for entry in games.GAMES]
POKER, DRAW, SET, POINTS = (games.find(name).env_id for name in ("poker", "draw", "set", "27"))
KUHN, LEDUC = (games.find(name).env_id for name in ("kuhn", "leduc"))
STAND, FOLD, CALL, SMALLEST_RAISE, HALF_POT, POT, TWICE_POT, ALL_IN = 0, *range(32, 39)  # as docs/poker.md numbers them
