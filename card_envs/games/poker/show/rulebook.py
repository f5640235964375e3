"""The rules in force, as they are told before a game."""

from typing import Any

from card_envs._util.words import counted
from card_envs.games.poker.betting import MOST_FIXED_BETS
from card_envs.games.poker.ranking.hands import CATEGORIES


def paragraphs(options: dict[str, Any], two_draws: bool) -> list[str]:
    forced = [f"everyone pays an ante of {options['ante']:,}"] if options["ante"] else []
    if has_blinds := any(options["blinds"] or ()):
        forced.append("two players post blinds of {:,} and {:,}".format(*options["blinds"]))
    start = f"First {' and '.join(forced)}. " if forced else ""
    opening = " The first bets start left of the big blind." if has_blinds else ""
    course = "draw, bet, draw, bet" if two_draws else "bet, draw, bet"
    last_round = " In the last round nobody has to call: you may stay in for nothing." * (
        options["final_call"] == "optional"
    )
    least = options["min_bet"]
    sizes = {
        "none": f"When you bet, put in at least {least:,} and at most all you have. "
        "Facing a bet, call it, raise it by at least as much again, or fold.",
        "pot": f"When you bet, put in at least {least:,} and at most the pot. "
        "Facing a bet, call it, fold, or raise it by at least as much again and at most the pot with your call.",
        "fixed": f"Each bet or raise adds {least:,} in the first round and {2 * least:,} in the last, "
        f"{MOST_FIXED_BETS} bets a round at most. Facing a bet, call it, raise it or fold.",
    }
    aims = {
        "hand": "Win chips in one hand.",
        "match": "Win all the chips, one hand after another.",
        "tournament": "Win all the chips. "
        f"The stakes rise every {counted(options['level_hands'], 'hand')}, and start as follows.",
    }
    return [
        "Win chips, one hand after another. Before each, every stack is put back to its starting size."
        if options["top_up"] and options["episode"] != "hand"
        else aims[options["episode"]],
        f"{start}You get five cards, and the hand goes: {course}, showdown. "
        f"Turns start left of the button (D).{opening}",
        "In a draw, swap any of your cards for new ones, or stand. The others see how many you took, never which.",
        sizes[options["limit"]] + last_round + " You may fold on any turn." * two_draws,
        "The best hand takes the pot; if all the others fold, you take it unseen. All-in, you can win from each "
        "player only what you put in yourself.",
        f"From the best down: {', '.join(reversed(CATEGORIES))}.",
    ]
