"""The rules in force, as they are told before a game."""

from typing import Any


def paragraphs(options: dict[str, Any], two_draws: bool) -> list[str]:
    forced = [f"everyone pays an ante of {options['ante']:,}"] if options["ante"] else []
    if options["blinds"]:
        forced.append("two players post blinds of {:,} and {:,}".format(*options["blinds"]))
    start = f"First {' and '.join(forced)}. " if forced else ""
    course = "draw, bet, draw, bet" if two_draws else "bet, draw, bet"
    last_round = " In the last round nobody has to call: you may stay in for nothing." * (
        options["final_call"] == "optional"
    )
    return [
        "Win all the chips, one hand after another." if options["episode"] == "match" else "Win chips in one hand.",
        f"{start}You get five cards, and the hand goes: {course}, showdown. Turns start left of the dealer, marked D.",
        "In a draw, swap any of your cards for new ones, or stand. The others see how many you took, never which.",
        f"When you bet, put in at least {options['min_bet']:,} and at most all you have. Facing a bet, call it, raise "
        f"it by at least as much again, or fold.{last_round}" + " You may fold on any turn." * two_draws,
        "The best hand takes the pot; if all the others fold, you take it unseen. All-in, you can win from each "
        "player only what you put in yourself.",
        "From the best down: straight flush, four of a kind, full house, flush, straight, three of a kind, two pair, "
        "pair, high card.",
    ]
