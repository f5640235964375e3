"""What the coach says of a decision, as plain data, and how it looks in characters."""

from collections.abc import Sequence
from typing import TypedDict

from rich.text import Text

from card_envs._display.drawing import Block, columns
from card_envs._display.look import BAD, FAINT, GOOD, NOTICE, Look

SOLVER = "solver"
REALLY_MADE = 0.1  # the least chance of a move that counts as the reference's own
GRADE_STYLES = {"best": GOOD, "good": GOOD, "inaccurate": NOTICE, "mistake": BAD}


class Option(TypedDict):
    move: str
    """As it is shown."""
    play: str
    """As `Game.play` takes it."""
    chance: float
    """How often the reference makes it."""
    value: float
    note: str


class Rival(TypedDict):
    seat: int
    holds: dict[str, float]


class TableAdvice(TypedDict):
    """What does best against the opponents who are seated."""

    best: str
    differs: bool
    words: str
    options: list[Option]


class Advice(TypedDict):
    reference: str
    method: str
    unit: str
    situation: str
    kind: str
    best: str
    options: list[Option]
    """The advised one first."""
    why: list[str]
    rivals: list[Rival]
    clues: list[str]
    """To be given one at a time, before the rest."""
    table: TableAdvice | None


class Verdict(Advice):
    """On a move that was made. It is `best` itself if the reference's move is worth no more."""

    played: str
    chance: float
    loss: float
    standard_error: float
    mistake: bool
    grade: str
    fault: str
    """The kind of mistake, such as "folding too much"."""
    stake: float
    """What losses are divided by when tables are compared: in poker, the big blind."""
    words: str


def amount(number: float, sign: str = "") -> str:
    """
    >>> amount(1234.5), amount(-1.26), amount(0.126, "+"), amount(-0.001, "+")
    ('1,234', '-1.3', '+0.13', '0')
    """
    digits = 0 if abs(number) >= 99.95 else 1 if abs(number) >= 0.995 else 2
    return f"{number:{sign},.{digits}f}" if round(number, digits) else "0"


def headline(advice: Advice) -> Text:
    """The advised move, and why."""
    who = "solver" if advice["reference"] == SOLVER else f"{advice['reference']} agent"
    lead = f"The {who}'s move" if advice["options"][0]["chance"] >= REALLY_MADE else "Best here"
    return Text.assemble(f"{lead}: ", (advice["best"], f"bold {GOOD}"), " ".join([".", *advice["why"]]))


def graded(verdict: Verdict) -> Text:
    """The grade of a move, and why."""
    return Text.assemble((verdict["words"], GRADE_STYLES[verdict["grade"]]), " ".join(["", *verdict["why"]]))


def in_order(advice: Advice) -> list[Option]:
    """The options, with one that was played among the first two, so that a short list has it."""
    first, *others = advice["options"]
    return [first, *sorted(others, key=lambda option: option["move"] != advice.get("played"))]


def options_across(look: Look, advice: Advice) -> Block:
    """A column for each option that fits."""

    def table(options: Sequence[Option]) -> Block:
        rows: list[list[Text | str]] = [
            ["", *(Text(option["move"], "bold") for option in options)],
            [Text(f"{advice['reference']} plays", FAINT), *(f"{option['chance']:.0%}" for option in options)],
            [Text(f"worth, in {advice['unit']}", FAINT), *(amount(option["value"], "+") for option in options)],
        ]
        return columns(rows, "<" + ">" * len(options))

    options = in_order(advice)
    while options[1:] and table(options)[0].cell_len >= look.width:
        options.pop()
    return table(options)
