"""The poker table in characters."""

import functools

from rich.text import Text

from card_envs._display import drawing
from card_envs._display.drawing import BLACK_INK, PAPER, RED_INK, Block
from card_envs._display.look import BAD, FAINT, GOOD, KEY, NOTICE, Look
from card_envs._display.presentation import Position, Presentation
from card_envs.engine.bits import has, lowest, members
from card_envs.engine.jit import Record
from card_envs.games.poker.cards import HAND_SIZE, NAMES, names
from card_envs.games.poker.show.facts import (
    bet_in_view,
    draws,
    is_red,
    last_moves,
    pots_so_far,
    rank_label,
    stage,
    stakes,
)
from card_envs.games.poker.state import SETTLED, is_drawing
from card_envs.games.poker.text import hand_title, standing

SUIT_SIGNS = {"s": "♠", "h": "♥", "d": "♦", "c": "♣"}
LAST_MOVE_WIDTH = 13  # so that what stands beside it keeps its place
NARROW = 60
ROOMY_SEATS = 4  # with more, a showdown has no room to draw the winning hand large


def table(show: Presentation, game: Position, viewer: int | None) -> Block:
    if (state := game.state).phase == SETTLED:
        return _settled(show, state)
    look, pots, moves = show.look, pots_so_far(state), last_moves(game)
    place = [show.title, *stage(state, brief=look.width < NARROW)]
    if look.width < NARROW:
        moves = {seat: words.replace("raised to", "raised") for seat, words in moves.items()}
    rows = [_seat_row(show, state, seat, moves.get(seat, "")) for seat in range(state.players)]
    seats = drawing.columns(rows, "<<>><<", ("", "", "chips", "bet", "drew", ""))
    level = [Text(words, FAINT) for words in stakes(state) if state.level_hands]
    lines = [drawing.heading(look, place, f"pot {state.pot:,}"), *_beside_or_above(look, seats, level)]
    if len(pots) > 1:
        sides = ", ".join(f"{pot:,}" for pot in pots[1:])
        lines.append(Text(f"     main pot {pots[0]:,}; side pot{'s' * (len(pots) > 2)} {sides}", NOTICE))
    if viewer is not None and state.hands[viewer]:
        notes = [Text(look.pick("", names(state.hands[viewer]))), Text(hand_title(state.hands[viewer]), "bold")]
        thrown = [card_name(look, card) for card in members(state.thrown[viewer])]
        for label, cards in (("threw", thrown[:HAND_SIZE]), ("  and", thrown[HAND_SIZE:])):
            notes.append(Text(" ".join([label, *cards]) if cards else "", FAINT))
        numbered = is_drawing(state) and state.seat == viewer
        lines += _beside_or_above(look, _large_cards(look, state.hands[viewer], numbered), notes, kept=1)
    return lines


def card_name(look: Look, card: int) -> str:
    return look.pick(rank_label(card) + SUIT_SIGNS[NAMES[card][1]], NAMES[card])


def small_cards(look: Look, cards: list[int], width: int = 0) -> Text:
    width = width if look.unicode else 0
    return Text(" ").join(Text(card_name(look, card).rjust(width), f"{_ink(card)} {PAPER}") for card in cards)


def gain(net: int) -> Text:
    return Text(f"{net:+,}", GOOD if net > 0 else BAD) if net else Text("0", FAINT)


def _beside_or_above(look: Look, main: Block, notes: Block, kept: int = 0) -> Block:
    """Where the notes don't fit beside, only the one numbered `kept` goes below."""
    lines = drawing.beside([main, notes], gap=2)
    return lines if lines[0].cell_len <= look.width else [*main, *notes[kept : kept + 1]]


def _seat_row(show: Presentation, state: Record, seat: int, last_move: str) -> list[Text]:
    style = "" if has(state.in_hand, seat) else FAINT
    turn = show.look.pick("▶", ">") if seat == state.seat else " "
    bet, is_wide = bet_in_view(state, seat), show.look.width >= NARROW
    return [
        Text.assemble((turn, KEY), " ", "D" if seat == state.button else " "),
        Text.assemble(show.name(seat), style=style),
        Text(f"{state.stacks[seat]:,}", style),
        Text(f"{bet:,}" if bet else " ", NOTICE),
        Text(draws(state, seat) or " ", style),
        Text(standing(state, seat), style or f"bold {BAD}") or Text(last_move.ljust(LAST_MOVE_WIDTH * is_wide)),
    ]


def _settled(show: Presentation, state: Record) -> Block:
    look, showdown = show.look, state.shown.any()
    rows = [
        (
            show.name(seat),
            f"{state.stacks[seat]:,}",
            gain(int(state.net[seat])) if has(state.dealt_in, seat) else "",
            small_cards(look, members(state.shown[seat]), 3) or Text(standing(state, seat), FAINT),
            hand_title(state.shown[seat]) if state.shown[seat] else "",
        )
        for seat in range(state.players)
    ]
    place = [show.title, *stage(state)]
    headings = ("", "chips", "net", "", "")
    if (seats := drawing.columns(rows, "<>><<", headings))[0].cell_len > look.width:
        seats = drawing.columns(rows, "<>><", headings)
    lines = [drawing.heading(look, place, f"pot {state.pots[: state.pot_count].sum():,}"), *seats]
    if showdown and state.players <= ROOMY_SEATS:
        best = lowest(state.pot_winners[0])
        notes = [Text(), show.name(best), Text(hand_title(state.shown[best]), "bold")]
        lines += _beside_or_above(look, _large_cards(look, state.shown[best], numbered=False), notes, kept=2)
    return lines


def _large_cards(look: Look, hand: int, numbered: bool) -> Block:
    blocks = [_large_card(look.encoding, card) for card in members(hand)]
    numbers = [[Text(str(place + 1).center(7), KEY)] * int(numbered) for place in range(HAND_SIZE)]
    return drawing.beside([[""], *(block + number for block, number in zip(blocks, numbers, strict=True))])


@functools.cache
def _large_card(encoding: str, card: int) -> Block:
    look = Look(encoding)
    name = card_name(look, card)
    corner, middle = (name[:-1], name[-1]) if look.unicode else (name, "")
    return drawing.card(look, [corner.ljust(5), middle.center(5), corner.rjust(5)], _ink(card))


def _ink(card: int) -> str:
    return RED_INK if is_red(card) else BLACK_INK
