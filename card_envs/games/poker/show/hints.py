"""Hints: the best discards, and in a betting round the odds."""

from rich.text import Text

from card_envs._display.coach import frequencies
from card_envs._display.drawing import Block, columns
from card_envs._display.look import FAINT, KEY, Look
from card_envs._display.presentation import HintRequest, Position
from card_envs.engine.bits import count, members
from card_envs.engine.jit import Record
from card_envs.games.poker.cards import HAND_SIZE, NAMES, names
from card_envs.games.poker.pots import chips_up_to
from card_envs.games.poker.ranges import belief
from card_envs.games.poker.ranking.advice import advise, method_of, percent
from card_envs.games.poker.ranking.hands import SHORT_CATEGORIES
from card_envs.games.poker.show.screen import small_cards
from card_envs.games.poker.state import FIRST_BETS, FOLD, LAST_BETS, is_drawing, is_optional_round, owes

CHOICES = 4
HEADINGS = ("type", "keep", "value", *SHORT_CATEGORIES[1:])


def hint(look: Look, game: Position, request: HintRequest) -> Block:
    state = game.state
    if is_drawing(state):
        return _discards(look, state, request)
    trained = request.trained()
    chance = round(100 * belief.chance_of_best_hand(game, trained, request.seed or 0))
    if_all_stay = " if all stay in" * bool(count(state.in_hand) > 2 or state.phase == FIRST_BETS)
    words = f"Best hand at the end{if_all_stay}: {chance}%, by what the others drew and bet."
    if owed := int(owes(state, state.seat)):
        pot = _pot_if_all_call(state)
        pays = chance >= (needed := round(100 * owed / pot))
        verdict = "stay in" if pays else "fold"
        words += f" A call of {owed:,} for a pot of {pot:,} needs {needed}%, so the odds say {verdict}."
        if pays == (trained.probabilities(game.observation(), game.action_mask())[FOLD] > 0.5):
            can_bet_on = [seat for seat in members(state.in_hand) if state.stacks[seat] > owes(state, seat)]
            is_closing = count(state.waiting) == 1 and (state.phase == LAST_BETS or len(can_bet_on) < 2)
            words += " Trust them over trained." if is_closing else " They leave out the betting to come."
    elif is_optional_round(state):
        words += " Nobody has to call in this round, so a bet is money given away."
    else:
        words += " Staying in costs nothing."
    return [Text(words), Text.assemble(("trained here: ", FAINT), frequencies(game, trained))]


def _pot_if_all_call(state: Record) -> int:
    """Without the side pots that are out of the player's reach."""
    stakes = state.staked.tolist()
    for seat in members(state.in_hand):
        stakes[seat] += int(owes(state, seat))
    return chips_up_to(stakes, stakes[state.seat])


def _discards(look: Look, state: Record, request: HintRequest) -> Block:
    hand, gone = state.hands[state.seat], state.muck[state.seat]
    rows = []
    for choice in advise(names(hand), request.simulations, names(gone), seed=request.seed)[:CHOICES]:
        places = "".join(str(place + 1) for place in range(HAND_SIZE) if choice.action >> place & 1)
        kept = [card for card in members(hand) if NAMES[card] in choice.keep]
        chances = [percent(chance) for chance in list(choice.chances.values())[1:]]
        rows.append([Text(places or "s", KEY), small_cards(look, kept) or "nothing", f"{choice.value:.2f}", *chances])
    method = method_of(request.simulations)
    shown = max((look.width - 28) // 6, 0) + 3  # columns
    return [
        Text(f"The advisor's best discards, and their chances in percent ({method}):", FAINT),
        *columns(rows, "<<>>>>>>>>>"[:shown], HEADINGS),
    ]
