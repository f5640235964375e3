"""What a screen can show, and users' text made safe for it."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

from card_envs._util.words import counted as counted  # public from here, for a game's Show
from card_envs._util.words import listed as listed

NAME_WIDTH = 14

GOOD, BAD, NOTICE, KEY, FAINT = "green", "red", "yellow", "bold cyan", "dim"
SEAT_STYLES = ("bold cyan", "bold magenta", "bold green", "bold yellow", "bold blue", "bold red")

_UNSAFE_CATEGORIES = {"Cc", "Cs", "Zl", "Zp"}
_REORDERING = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def printable(text: str) -> str:
    """`text` with a question mark for each character that could command a terminal or reorder a line."""
    return "".join(
        "?"
        if unicodedata.category(char) in _UNSAFE_CATEGORIES or unicodedata.bidirectional(char) in _REORDERING
        else char
        for char in text
    )


@dataclass
class Look:
    """The size follows the window."""

    encoding: str = "utf-8"
    width: int = 80
    height: int = 24

    def pick(self, fancy: str, plain: str) -> str:
        """`fancy` where Unicode can be shown, and otherwise `plain`."""
        return fancy if self.unicode else plain

    @property
    def unicode(self) -> bool:
        return self.encoding.lower().startswith("utf")

    def safe(self, text: str) -> str:
        """A user's text as near to how it was typed as this screen allows."""
        return "".join(map(self._spelled, printable(text)))

    def names(self, names: Sequence[str]) -> list[str]:
        """Names that fit a column, and can still be told apart."""
        safe = [self.safe(name) for name in names]
        short = [self._shortened(name, NAME_WIDTH) for name in safe]
        return [
            name if short.count(name) == 1 else f"{self._shortened(safe[seat], NAME_WIDTH - 2)} {seat + 1}"
            for seat, name in enumerate(short)
        ]

    def _spelled(self, char: str) -> str:
        for spelling in (char, unicodedata.normalize("NFKD", char)):  # ë is e and an accent
            if encoded := spelling.encode(self.encoding, "ignore"):
                return encoded.decode(self.encoding)
        return "" if unicodedata.combining(char) else "?"

    def _shortened(self, name: str, width: int) -> str:
        return name if cell_len(name) <= width else set_cell_size(name, width - 1).rstrip() + self.pick("…", "~")
