"""What happens in a hand, in words that give no hidden card away."""

from rich.text import Text

from card_envs._display.look import BAD, NOTICE
from card_envs._display.presentation import News, Presentation
from card_envs.engine.bits import members
from card_envs.engine.jit import Record
from card_envs.games.poker import betting
from card_envs.games.poker.betting import chips_added
from card_envs.games.poker.cards import DISCARD_CHOICES
from card_envs.games.poker.state import CALL, FOLD, round_of
from card_envs.games.poker.text import hand_title, phase_name

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def forced_bets(show: Presentation, state: Record) -> list[News]:
    sentences = [Text(f"The ante is {state.ante:,}.")] if state.ante else []
    if state.level_hands and state.hands_played and not state.hands_played % state.level_hands:
        sentences.insert(0, Text("The stakes rise.", f"bold {NOTICE}"))
    for seat, size in ((betting.small_blind_seat(state), "small"), (betting.big_blind_seat(state), "big")):
        if posted := state.bets[0, seat]:
            sentences.append(Text.assemble(show.name(seat), f" posted the {size} blind, {posted:,}."))
    return [News(f"Hand {state.hands_played + 1:,}", sentence) for sentence in sentences]


def move(show: Presentation, before: Record, move: int, after: Record) -> list[News]:
    seat, bets = int(before.seat), before.bets[round_of(before)].tolist()
    if move < DISCARD_CHOICES:
        words = f"drew {move.bit_count()}" if move else "stood pat"
    elif move == FOLD:
        words = "folded"
    else:
        added = chips_added(before, move)
        bets[seat] += added
        if move == CALL:
            words = f"called {added:,}" if added else "checked"
        else:
            words = f"{'raised to' if before.highest_bet else 'bet'} {bets[seat]:,}"
        words += ", all-in" if added == before.stacks[seat] else ""

    sentences = [Text.assemble(show.name(seat), f" {words}.")]
    for owner, left in enumerate(after.bets[round_of(before)].tolist()):
        if left < bets[owner]:
            sentences.append(Text.assemble(show.name(owner), f" took back {bets[owner] - left:,}, uncalled."))
    return [News(phase_name(before, brief=True).capitalize(), sentence) for sentence in sentences]


def outcome(show: Presentation, state: Record) -> list[Text]:
    lines = [Text(award(show, state, number), "bold") for number in range(state.pot_count)]
    if broke := members(state.dealt_in & ~state.with_chips):
        lines.append(Text(f"{show.names_of(broke)} ran out of chips.", BAD))
    for seat, place in places(state).items():
        lines.append(Text(f"{show.names[seat]} finished {ORDINALS[place - 1]} of {state.players}."))
    return lines


def places(state: Record) -> dict[int, int]:
    """Of those who are out of a tournament with this hand. Whoever began it with more chips finishes higher."""
    broke = members(state.dealt_in & ~state.with_chips) if state.level_hands else []
    left = len(members(state.with_chips))
    return {seat: left + 1 + sum(bool(state.net[other] < state.net[seat]) for other in broke) for seat in broke}


def award(show: Presentation, state: Record, number: int) -> str:
    winners = members(state.pot_winners[number])
    side = f"the {ORDINALS[number - 1]} side pot" if state.pot_count > 2 else "the side pot"
    pot = side if number else "the main pot" if state.pot_count > 1 else "the pot"
    cards = state.shown[winners[0]]
    reason = f": {hand_title(cards)}" if cards else ", as everyone else folded"
    return f"{show.names_of(winners)} {'split' if winners[1:] else 'won'} {pot} of {state.pots[number]:,}{reason}."
