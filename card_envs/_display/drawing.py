"""Cards, columns and headings, drawn with characters. A block is a list of lines."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from card_envs._display.look import FAINT, Look

Block = list[Text]

BLACK_INK, RED_INK = "bold grey3", "bold red3"
PAPER, CHOSEN_PAPER, EDGE = "on grey93", "on light_goldenrod2", "grey50"


def card(look: Look, face: Sequence[str], ink: str, top: str = "", bottom: str = "", chosen: bool = False) -> Block:
    """A card with the lines of `face` inside, and labels set into its edges."""
    frame = look.pick("╔╗╚╝═║", "####=#") if chosen else look.pick("╭╮╰╯─│", "++++-|")
    top_left, top_right, bottom_left, bottom_right, across, side = tuple(frame)
    width, paper = len(face[0]), f"{EDGE} {CHOSEN_PAPER if chosen else PAPER}"
    return [
        Text.assemble(top_left, (top, BLACK_INK), across * (width - len(top)), top_right, style=paper),
        *(Text.assemble(side, (line, ink), side, style=paper) for line in face),
        Text.assemble(bottom_left, across * (width - len(bottom)), (bottom, ink), bottom_right, style=paper),
    ]


def beside(blocks: Sequence[Sequence[Text | str]], gap: int = 1, aligns: Sequence[str] = ()) -> Block:
    """Blocks side by side, their tops level. `aligns` has < or > for each; by default they keep left."""
    rows: list[list[Text | str]] = [[] for _ in range(max(map(len, blocks), default=0))]
    for place, block in enumerate(blocks):
        cells = [*block, *[""] * (len(rows) - len(block))]
        lengths = [cell_len(str(cell)) for cell in cells]
        width, is_right = max(lengths), bool(aligns) and aligns[place] == ">"
        for row, cell, length in zip(rows, cells, lengths, strict=True):
            before, space = " " * gap * bool(place), " " * (width - length)
            row += [before + space, cell] if is_right else [before, cell, space]
    return [Text.assemble(*filter(None, row)) for row in rows]


def columns(rows: Sequence[Sequence[Text | str]], aligns: str, headings: Sequence[str] = ()) -> Block:
    """A table. `aligns` has < or > for each column. Columns with nothing in them are left out."""
    places = [place for place in range(len(aligns)) if any(row[place] for row in rows)]
    rows = [[Text(words, FAINT) for words in headings], *rows] if headings else rows
    return beside([[row[place] for row in rows] for place in places], 2, [aligns[place] for place in places])


def heading(look: Look, left: Sequence[str], right: str = "") -> Text:
    """A rule across the screen, with words set into both ends. In a narrow window the first of them give way."""
    rule = look.pick("─", "-")
    start = Text.assemble((rule * 2, FAINT), " ", (left[0], "bold"), look.pick(" · ", " - ").join(["", *left[1:]]), " ")
    end = Text.assemble((f" {right} " if right else "", "bold yellow"), (rule * 2, FAINT))
    if left[1:] and start.cell_len + end.cell_len >= look.width:
        return heading(look, left[1:], right)
    return Text.assemble(start, (rule * (look.width - 1 - start.cell_len - end.cell_len), FAINT), end)
