"""Tables and pictures, as a notebook shows them."""

import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
from PIL import Image

import card_envs
from card_envs._rendering import picture
from card_envs.games.poker import advise
from tests.constants import DRAW
from tests.poker.spots import ACES, ROYAL, deal


def cells(shown):
    return [[cell.text or "" for cell in row] for row in ElementTree.fromstring(shown._repr_html_()).iter("tr")]


def test_advice_is_a_table_and_still_a_list():
    advice = advise("As Ks Qs Js 2d")
    headings, best, *others = cells(advice)
    assert (best[0], dict(zip(headings, best, strict=True))["flush"]) == ("As Ks Qs Js", f"{100 * 8 / 47:.1f}")
    assert len(others) == 31 and advice == list(advice)


def test_a_ladder_is_a_table_with_the_users_names_as_text():
    ladder = card_envs.ladder("27", {"<b>mine": card_envs.make_agent("expert", "27"), "dice": "random"}, seed=0)
    headings, first, _ = cells(ladder)
    assert headings == ["", "<b>mine", "dice"] and first[:2] == ["<b>mine", "+0.00 ±0.00"]
    assert " ".join(first).split() == str(ladder).splitlines()[-2].split()


def test_a_game_prints_and_shows_in_a_notebook_what_the_seat_to_move_sees():
    game = deal(DRAW, ROYAL, ACES)
    assert str(game) == game.text() and game.text() in game._repr_html_()
    png = base64.b64decode(re.search('base64,([^"]*)', game._repr_html_())[1])
    np.testing.assert_equal(np.asarray(Image.open(io.BytesIO(png))), picture(game, game.seat))
