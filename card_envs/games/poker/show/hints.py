"""The discards of a hint or a verdict, with the advisor's odds beside them."""

from rich.text import Text

from card_envs._display.advice import Advice, amount, in_order
from card_envs._display.drawing import Block, columns
from card_envs._display.look import FAINT, KEY, Look
from card_envs._display.presentation import HintRequest, Position
from card_envs.engine.bits import members
from card_envs.games.poker.cards import HAND_SIZE, NAMES, names
from card_envs.games.poker.ranking.advice import advise, method_of, percent
from card_envs.games.poker.ranking.hands import SHORT_CATEGORIES
from card_envs.games.poker.show.screen import small_cards
from card_envs.games.poker.state import FOLD

ROWS = 3


def discards(look: Look, game: Position, advice: Advice, request: HintRequest) -> Block:
    hand, gone = game.state.hands[game.seat], game.state.muck[game.seat]
    odds = {
        choice.action: choice for choice in advise(names(hand), request.simulations, names(gone), seed=request.seed)
    }
    rows: list[list[Text | str]] = []
    for option in in_order(advice)[:ROWS]:
        (move,), figures = game.read(option["play"]), [f"{option['chance']:.0%}", amount(option["value"], "+")]
        if move == FOLD:
            rows.append([Text("f", KEY), "fold", *figures, *[""] * len(SHORT_CATEGORIES[1:])])
            continue
        places = "".join(str(place + 1) for place in range(HAND_SIZE) if move >> place & 1)
        kept = small_cards(look, [card for card in members(hand) if NAMES[card] in odds[move].keep])
        rows.append(
            [Text(places or "s", KEY), kept or "nothing", *figures, *map(percent, [*odds[move].chances.values()][1:])]
        )
    headings, shown = ("type", "keep", "plays", "worth", *SHORT_CATEGORIES[1:]), len(rows[0])
    while (table := columns(rows, "<<".ljust(shown, ">"), headings))[0].cell_len >= look.width and shown > 4:
        shown -= 1
    return [
        Text(f"The best discards, with the advisor's odds in percent ({method_of(request.simulations)}):", FAINT),
        *table,
    ]
