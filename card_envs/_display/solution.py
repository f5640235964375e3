"""A solved spot as a table and as a chart, and the bars that any strategy is drawn with."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

SCREEN = 80
SELDOM = 0.0005  # a class that is held less often by both players isn't listed
NAME, RANGE, MOVE = 20, 6, 11  # widths of columns

FOLD_COLOUR, CALL_COLOUR = "#46566b", "#3aa675"
DRAW_COLOURS = "#f5f3ec", "#c7e9b4", "#7fcdbb", "#41b6c4", "#3478c0", "#7a52b3"
RAISE_COLOURS = "#f7e08a", "#f2b84e", "#ec8233", "#d8452e", "#a3195b"
RANGE_COLOURS = "#8fc1ff", "#c9a0ff"
COLUMNS, MARGIN, LABEL, TOP, BOTTOM = 3, 14, 122, 60, 42


def headline(spot: Any) -> str:
    ending = "A card is due" if spot.moves else "The hand is over"
    turn = ending if spot.seat is None else f"Seat {spot.seat} to move"
    stacks = f", stacks {' and '.join(f'{spot.stacks[seat]:,}' for seat in spot.in_hand)}" if spot.stacks else ""
    return f"{turn}, pot {spot.pot:,}{stacks}"


def remarks(spot: Any) -> list[str]:
    if not spot.solved:
        return ["Not solved: more than two are in the hand, so this is how `trained` plays."]
    if spot.seat is None:
        return []
    found = [f"Seat {spot.seat} expects to net {spot.value:+.2f}. Exploitability from here: {spot.exploitability:.3f}."]
    return found + ["Off the path: the line has a move that the solution never makes."] * spot.off_path


def table(spot: Any) -> str:
    """Moves that no class makes are only named. If the others don't fit beside each other, they get more tables."""
    sentences = ", ".join(spot.line), headline(spot), *remarks(spot)
    lines = [line for sentence in sentences for line in textwrap.wrap(sentence, SCREEN)]
    seats = sorted(spot.in_hand, key=lambda seat: seat != spot.seat)[:2]
    listed = np.flatnonzero(spot.ranges[seats].max(axis=0) >= SELDOM)
    shares = spot.ranges[spot.seat] @ spot.strategy if spot.seat is not None else np.zeros(0)
    made, room = np.flatnonzero(shares >= SELDOM).tolist(), (SCREEN - NAME - RANGE * len(seats)) // (MOVE + 1)
    if made:
        lines += ["Each move has its chance in percent" + ", then the chips that it nets." * spot.solved]
    for moves in [made[first : first + room] for first in range(0, len(made), room)] or [[]]:
        headings = [
            *(f"seat{seat}".rjust(RANGE) for seat in seats),
            *(spot.moves[move].rjust(MOVE + 1) for move in moves),
        ]
        lines += ["", "class".ljust(NAME) + "".join(headings)]
        for number in listed:
            held = [_percent(spot.ranges[seat, number], 1).rjust(RANGE) for seat in seats]
            cells = [_cell(spot.strategy[number, move], spot.values[number, move]) for move in moves]
            lines.append(spot.classes[number].ljust(NAME) + "".join(held + cells))
        totals = [_cell(shares[move], np.nan) for move in moves]
        lines += ["all".ljust(NAME + RANGE * len(seats)) + "".join(totals)] * bool(moves)
    if never := [words for move, words in enumerate(spot.moves) if move not in made]:
        lines += ["", *textwrap.wrap(f"{'Never' if made else 'Next'}: {', '.join(never)}", SCREEN)]
    return "\n".join(line.rstrip() for line in lines)


def _percent(share: float, digits: int = 0) -> str:
    return f"{100 * share:.{digits}f}" if round(100 * share, digits) else "."


def _cell(chance: float, value: float) -> str:
    form = "+.2f" if abs(value) < 99.9 else "+.0f" if abs(value) < 99_999 else "+.0e"  # each fits the column
    return _percent(chance).rjust(5) + ("" if np.isnan(value) else format(value, form)).rjust(MOVE - 4)


def colours(moves: Sequence[str]) -> dict[str, str]:
    """Raises grow darker with their size."""
    fixed = {"fold": FOLD_COLOUR, "check": CALL_COLOUR, "call": CALL_COLOUR, "stand": DRAW_COLOURS[0]}
    fixed |= {f"{verb} {cards}": colour for verb in ("discard", "draw") for cards, colour in enumerate(DRAW_COLOURS)}
    raises = [move for move in moves if move not in fixed]
    shades = np.array([[*bytes.fromhex(colour[1:])] for colour in RAISE_COLOURS])
    for move, depth in zip(raises[::-1], np.linspace(len(shades) - 1, 0, len(raises)), strict=True):
        fixed[move] = "#" + bytes(round(np.interp(depth, range(len(shades)), part)) for part in shades.T).hex()
    return {move: fixed[move] for move in moves}


def bars(
    title: str, subtitle: str, chances: Mapping[str, Mapping[str, float]], ranges: Mapping[str, Sequence[float]] = {}
) -> Any:
    """A Pillow image with a bar for each class, and beside it how much of each of the `ranges` that class is."""
    from PIL import Image

    from card_envs._display.canvas import GREY, HEIGHT, ROOM, WHITE, WIDTH, Canvas

    canvas, legend = Canvas(ROOM), colours(list(next(iter(chances.values()))))
    canvas.text((MARGIN, 18), title, 16, anchor="lm", bold=True)
    canvas.text((MARGIN, 39), textwrap.shorten(subtitle, 130), 12, GREY, anchor="lm")
    rows = max(-(-len(chances) // COLUMNS), min(len(chances), 16))
    width, height = (WIDTH - MARGIN) / -(-len(chances) // rows), (HEIGHT - TOP - BOTTOM) / rows
    aside, most = (width - LABEL) * 0.3 * bool(ranges), max(map(max, ranges.values()), default=1)
    for place, (name, shares) in enumerate(chances.items()):
        x, y = place // rows * width + LABEL, TOP + (place % rows + 0.5) * height
        canvas.text((x - 5, y), name, 11, WHITE, anchor="rm")
        for number, held in enumerate(ranges.values()):
            if (length := held[place] / most * (aside - 3)) >= 0.3:
                at = x + aside - 3 - length / 2, y + (number - 0.5) * (height - 3) / 2
                canvas.box(at, (length, (height - 4) / 2), RANGE_COLOURS[number], radius=0)
        for move, share in shares.items():
            if (length := share * (width - LABEL - aside)) >= 0.5:
                canvas.box((x + aside + length / 2, y), (length, height - 3), legend[move], radius=0)
            x += length

    legend |= dict(zip(ranges, RANGE_COLOURS, strict=False))
    for place, (words, colour) in enumerate(legend.items()):
        x, y = MARGIN + place * (WIDTH - MARGIN) / max(len(legend), 7), HEIGHT - BOTTOM / 2
        canvas.box((x + 6, y), (12, 12), colour, radius=2)
        canvas.text((x + 16, y), words, 12, anchor="lm")
    return Image.fromarray(canvas.pixels())


def chart(spot: Any) -> Any:
    seats = sorted(spot.in_hand, key=lambda seat: seat != spot.seat)[:2]
    listed, moves = np.flatnonzero(spot.ranges[seats].any(axis=0)), spot.moves if spot.seat is not None else []
    chances = {spot.classes[number]: dict(zip(moves, spot.strategy[number], strict=False)) for number in listed}
    ranges = {f"seat {seat} holds": spot.ranges[seat, listed].tolist() for seat in seats}
    return bars(headline(spot), ", ".join(spot.line) or "no moves yet", chances, ranges)
