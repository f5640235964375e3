"""A poker player's style."""

import card_envs
from card_envs.game import steps_of
from card_envs.games.poker.statistics import Statistics

DECK = "As Ah Ad Ac Kd 7s 5d 4c 3h 2s Qs Qh 9d 8c 6d"


def test_each_seats_style_in_a_scripted_match():
    game = card_envs.new_game("draw", 0, players=3, episode="match", setup={"button": 0, "deck": DECK})
    players = [Statistics(seat) for seat in range(3)]
    first = ["raise 6", "fold", "call", "stand", "stand", "check", "check"]
    second = ["call", "fold", "check", "stand", "stand", "bet 2", "fold"]
    for move in [*first, *second, "raise 9"]:  # the third hand isn't finished
        for before, action, game in steps_of(game, move):  # noqa: B020
            for player in players:
                player.add(before.state, action, game.state)

    names = "hands", "plays", "raises", "folds", "shows_down", "wins_at_showdown", "chips_per_hand"
    summaries = [player.summary() for player in players]
    assert [[summary[name] for name in names] for summary in summaries] == [
        [2, 0.5, 0.5, 0, 0.5, 1, (7 + 3) / 2],
        [2, 0.5, 0, 1, 0, None, (-1 - 2) / 2],
        [2, 0.5, 0, 0.5, 0.5, 0, (-6 - 1) / 2],
    ]
    assert {place: row["plays"] for place, row in summaries[0]["by_position"].items()} == {"button": 1, "button+2": 0}
