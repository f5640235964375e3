"""What the screen, the picture and the narration all tell of a table."""

from card_envs.engine.bits import count, has
from card_envs.engine.jit import Record
from card_envs.engine.state import LIVE
from card_envs.games.points27.state import ROUNDS, TARGET, still_in


def playing(state: Record) -> list[int]:
    """The seats in this game, in the order of play."""
    seats = still_in(state) if state.status == LIVE else state.last_players
    return [seat for seat in state.order[: state.players].tolist() if has(seats, seat)]


def is_tie_break(state: Record) -> bool:
    return len(playing(state)) < state.players or (state.status == LIVE and count(state.last_winners) > 1)


def stage(state: Record) -> list[str]:
    live = state.status == LIVE
    kind = "tie-break" if is_tie_break(state) else ""
    progress = f"round {state.rounds_played + 1} of {ROUNDS}" if live else "over"
    return [words for words in (f"game {state.games_played + live:,}", kind, progress) if words]


def distance(total: int) -> str:
    return "exactly" if total == TARGET else f"{abs(total - TARGET)} {'over' if total > TARGET else 'short'}"
