"""The table in plain words. Hands lie face up, so every seat sees the same."""

from card_envs.engine.bits import has, members
from card_envs.engine.jit import Record
from card_envs.engine.state import LIVE, TERMINATED
from card_envs.games.points27.cards import held, spell
from card_envs.games.points27.state import ROUNDS, TARGET


def describe(state: Record, viewer: int) -> str:
    live = state.status == LIVE
    stage = f"round {state.rounds_played + 1} of {ROUNDS}, pool {state.pool.sum()}" if live else "over"
    lines = [f"Game {state.games_played + live}, {stage}"]
    lines += [_seat_line(state, seat, viewer) for seat in state.order[: state.players].tolist()]
    if state.games_played == 0 and state.rounds_played == 0 and state.lot_rounds:
        lines.append(f"Draw for order: {_lots(state)}")
    if state.games_played and live and state.rounds_played == 0:
        totals = ", ".join(f"seat {seat} had {state.last_totals[seat]}" for seat in members(state.last_players))
        lines.append(f"Last game: {totals}")
    if live:
        lines.append(f"Seat {state.seat} to move")
    elif state.status == TERMINATED:
        lines.append(f"Seat {members(state.last_winners)[0]} wins the match with {TARGET} points")
    else:
        lines.append("The match has reached its limit of games without a winner")
    return "\n".join(lines)


def _seat_line(state: Record, seat: int, viewer: int) -> str:
    facts = []
    if cards := held(state.hands[seat]):
        facts.append(f"{spell(cards)} = {state.totals[seat]}")
    if has(state.out, seat):
        facts.append("out")
    facts = facts or ["no cards"]
    if state.games_won[seat]:
        facts.append(f"games won {state.games_won[seat]}")
    return f"  seat {seat}{' (you)' * (seat == viewer)}: {', '.join(facts)}"


def _lots(state: Record) -> str:
    rounds = state.lots[: state.lot_rounds, : state.players]
    return ", ".join(
        f"seat {seat} drew {' then '.join(str(lot) for lot in lots if lot)}" for seat, lots in enumerate(rounds.T)
    )
