"""How a game is shown to people. A game overrides what it can do better, in a class `Show` of its `show` package."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, Self

from rich.text import Text

from card_envs._display.advice import Advice, headline, options_across
from card_envs._display.coach import Coach
from card_envs._display.drawing import Block, columns, heading
from card_envs._display.look import NOTICE, SEAT_STYLES, Look
from card_envs._util.words import listed
from card_envs.engine.jit import Array, Record
from card_envs.engine.ruleset import Ruleset


class Position(Protocol):
    """The part of `Game` that a presentation uses."""

    @property
    def state(self) -> Record: ...
    @property
    def seat(self) -> int: ...
    @property
    def done(self) -> bool: ...
    @property
    def truncated(self) -> bool: ...
    @property
    def returns(self) -> list[float]: ...
    def action_mask(self) -> Array: ...
    def text(self, seat: int | None = None) -> str: ...
    def move_text(self, move: int) -> str: ...
    def observation(self, seat: int | None = None) -> Array: ...
    def history(self, seat: int | None = None) -> list[tuple[int, str]]: ...
    def read(self, move: str) -> list[int]: ...
    def play(self, move: str) -> None: ...
    def clone(self) -> Self: ...


class News(NamedTuple):
    """Something that every player may know. Sentences that share a topic run on; one without has its own line."""

    topic: str
    sentence: Text


class HintRequest(NamedTuple):
    baseline_move: Callable[[], str]
    earlier_hints: int = 0  # in this turn
    simulations: int | None = None
    seed: int | None = None
    trained: Callable[[], Any] = object
    """Makes the best agent that there is for this table."""
    advice: Callable[[], Advice] | None = None
    """Asks the coach."""


class Offer(NamedTuple):
    """A kind of game to choose from at the start."""

    name: str
    description: str
    options: dict[str, Any]
    """The defaults that go with it."""


class Choice(NamedTuple):
    option: str
    label: str
    values: dict[str, Any]
    """By their names."""


class Caution(NamedTuple):
    """A reason to think twice about a move. With `better_rules` to offer, it is given only once."""

    warning: str
    question: str
    better_rules: dict[str, Any] | None = None


class Style(NamedTuple):
    """An opponent that follows its `habit` in this share of its moves, at the easy level."""

    name: str
    flaw: str
    rate: float
    habit: Callable[[Array, Array, Array], Array]
    """(observations, masks, the chances of a sound player's actions) -> its own chances."""


def _any_move(observations: Array, masks: Array, chances: Array) -> Array:
    return masks / masks.sum(axis=1, keepdims=True)


class Presentation:
    """The plain way to show any game: its own text, and moves typed in full.

    A `viewer` is a seat, or None for an onlooker, who sees no hidden cards. A deal is one hand or game of a match.
    """

    options_for_people: ClassVar[dict[str, Any]] = {}
    """Defaults at the console."""
    coach: ClassVar[type[Coach]] = Coach
    episodes: ClassVar[dict[str, Offer]] = {}
    """Values of the option `episode` that a terminal offers, the default first."""
    choices: ClassVar[Sequence[Choice]] = ()
    """The other options that the browser offers."""
    styles: ClassVar[Sequence[Style]] = (Style("Careless", "now and then moves at random", 0.2, _any_move),)
    other_opponents: ClassVar[str] = ""
    """A note for the first screen."""
    is_for_company: ClassVar[bool] = False
    """Whether the console asks who is playing, where it would otherwise seat one person among agents."""
    keeps_results: ClassVar[bool] = False
    asks_if_ready: ClassVar[bool] = False
    quit_key: ClassVar[str] = "q"
    deal_word: ClassVar[str] = "game"

    def __init__(self, ruleset: Ruleset, names: Sequence[str], look: Look) -> None:
        self.ruleset, self.look = ruleset, look
        self.full_names, self.names = list(names), look.names(names)

    @property
    def title(self) -> str:
        return self.ruleset.env_id

    @property
    def about(self) -> str:
        """A line for the browser's list of games."""
        return ""

    def name(self, seat: int) -> Text:
        return Text.assemble((self.names[seat], SEAT_STYLES[seat]))

    def names_of(self, seats: Sequence[int]) -> str:
        return listed([self.names[seat] for seat in seats])

    # What is on the screen.

    def rules(self) -> list[str]:
        """In paragraphs that fit one screen."""
        return ["On your turn, choose one of the moves on offer."]

    def table(self, game: Position, viewer: int | None) -> Block:
        lines = [heading(self.look, [self.title])]
        if viewer is None and self.ruleset.hidden_information:
            return lines
        return lines + [Text(line) for line in game.text(viewer).splitlines()]

    def picture(self, game: Position, viewer: int) -> Array:
        from card_envs._display.canvas import Canvas

        canvas = Canvas()
        for row, line in enumerate(game.text(viewer).splitlines()):
            canvas.text((24, 28 + 22 * row), line, 16, anchor="lm")
        return canvas.pixels()

    def view(self, game: Position, viewers: Sequence[int]) -> dict[str, Any]:
        """The table as plain data, for the browser, with nothing that the `viewers` can't see."""
        seats = viewers if self.ruleset.hidden_information else viewers[:1] or [game.seat]
        return {"kind": "plain", "stage": [], "texts": [[seat, game.text(seat)] for seat in seats]}

    # What happens.

    def opening(self, game: Position) -> list[News]:
        """What there is to tell of a deal before its first move."""
        return []

    def narrate(self, before: Position, move: int, after: Position) -> list[News]:
        """`after` is the final position if the move ends a deal."""
        words = "moved" if self.ruleset.hidden_information else f"played {before.move_text(move)}"
        return [News("", Text.assemble(self.name(before.seat), f" {words}."))]

    def final_position(self, before: Position, move: int, after: Position) -> Position:
        """The table as the last move of a deal left it. In `after` the next deal may have replaced it."""
        return after

    def outcome(self, final: Position) -> list[Text]:
        """How a deal ended, in sentences."""
        return []

    def result(self, final: Position) -> dict[str, Any]:
        """How a deal ended, as plain data for the results file and the summary."""
        return {}

    def summary(self, game: Position, results: Sequence[dict[str, Any]]) -> Block:
        """How an episode ended, or stands if it was left. `results` has each deal's that isn't empty."""
        return columns([(self.name(seat), f"{total:+g}") for seat, total in enumerate(game.returns)], "<>")

    def comparison(self, games: Sequence[Position]) -> Block:
        """For a game that is played alone: how those in `names` did with the same cards."""
        return columns([(self.name(place), f"{game.returns[0]:+g}") for place, game in enumerate(games)], "<>")

    # A person's turn.

    def keys(self, game: Position) -> list[tuple[str, str]]:
        """What can be typed now, and what it does."""
        return [(game.move_text(action), "") for action in game.action_mask().nonzero()[0][:8].tolist()]

    def action_keys(self, game: Position) -> list[tuple[str, str]]:
        """The same in a Gymnasium loop, which takes no move from outside the action space."""
        return self.keys(game)

    def controls(self, game: Position) -> dict[str, Any]:
        """The same for the browser."""
        moves = dict.fromkeys(game.move_text(action) for action in game.action_mask().nonzero()[0].tolist())
        keys = [*"123456789", *[""] * len(moves)]
        return {"buttons": [{"label": move, "move": move, "key": key} for move, key in zip(moves, keys, strict=False)]}

    def all_keys(self) -> list[tuple[str, str]]:
        """The same for `help`, at more length."""
        return []

    def question(self, game: Position) -> str:
        """What to ask, if there is more to say than whose turn it is."""
        return ""

    def translate(self, game: Position, typed: str) -> str:
        """What was typed as a move for `Game.play`. A ValueError is shown, and the person is asked again."""
        return typed

    def automatic_move(self, game: Position, last_typed: str) -> str:
        """The move, if there is no need to ask. `last_typed` is what this person typed when last asked."""
        return ""

    def cautions(self, game: Position, move: str) -> list[Caution]:
        return []

    def hint(self, game: Position, request: HintRequest) -> Block:
        if request.advice is None:
            return [Text(f"The {self.ruleset.baseline} agent's move: {request.baseline_move()}.")]
        advice = request.advice()
        if clues := advice["clues"][request.earlier_hints :]:
            return [Text(clues[0])]
        table = [Text(advice["table"]["words"], NOTICE * advice["table"]["differs"])] if advice["table"] else []
        return [headline(advice), *self.options_table(game, advice, request), *table]

    def options_table(self, game: Position, advice: Advice, request: HintRequest) -> Block:
        """How often the reference makes each move, and what it is worth."""
        return options_across(self.look, advice)
