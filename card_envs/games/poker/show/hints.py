"""The advisor at a person's elbow."""

from rich.text import Text

from card_envs._ui.display.drawing import Block, columns
from card_envs._ui.display.look import FAINT, KEY, Look
from card_envs._ui.display.presentation import HintRequest
from card_envs.engine.bits import members
from card_envs.engine.jit import Record
from card_envs.games.poker.cards import HAND_SIZE, NAMES, names
from card_envs.games.poker.ranking.advice import advise
from card_envs.games.poker.show.screen import small_cards
from card_envs.games.poker.state import is_drawing, is_optional_round, owes

CHOICES = 4
HEADINGS = ("type", "keep", "value", "pair", "2pair", "trips", "str", "flush", "full", "quads", "sf")


def hint(look: Look, state: Record, request: HintRequest) -> Block:
    if is_drawing(state):
        return _discards(look, state, request)
    words = f"The advisor would {request.baseline_move().replace('raise', 'raise to').replace('all-in', 'go all-in')}."
    if owed := int(owes(state, state.seat)):
        at_stake = state.staked[state.seat] + owed
        pot = sum(min(stake, at_stake) for stake in state.staked.tolist()) + owed  # without side pots out of reach
        words += f" A call of {owed:,} makes a pot of {pot:,}, so it pays if you win over {owed / pot:.0%} of the time."
    elif is_optional_round(state):
        words += " Nobody has to call in this round, so a bet gains only if it scares someone into folding."
    return [Text(words)]


def _discards(look: Look, state: Record, request: HintRequest) -> Block:
    hand, gone = state.hands[state.seat], state.muck[state.seat]
    rows = []
    for choice in advise(names(hand), request.simulations, names(gone), seed=request.seed)[:CHOICES]:
        places = "".join(str(place + 1) for place in range(HAND_SIZE) if choice.action >> place & 1)
        kept = [card for card in members(hand) if NAMES[card] in choice.keep]
        chances = [_percent(chance) for chance in list(choice.chances.values())[1:]]
        rows.append([Text(places or "s", KEY), small_cards(look, kept) or "nothing", f"{choice.value:.2f}", *chances])
    method = "exact" if request.simulations is None else f"from {request.simulations:,} deals each"
    return [
        Text(f"The advisor's best discards, and their chances in percent ({method}):", FAINT),
        *columns(rows, "<<>>>>>>>>>", HEADINGS),
    ]


def _percent(chance: float) -> str:
    if not chance:
        return "-"
    return "<.1" if chance < 0.0005 else "100" if chance == 1 else f"{100 * chance:.1f}"
