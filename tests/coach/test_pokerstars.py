"""Hand histories as PokerStars saves them. These hands are made up."""

from pathlib import Path

import pytest

from card_envs._play.hands import load
from card_envs._util.limits import MAX_REVIEWED
from tests.coach.shared import reviewed
from tests.commands import command, refusal

MONEY = """\
PokerStars Hand #7001:  5 Card Draw Limit ($0.50/$1.00 USD) - 2020/03/04 18:00:00 ET
Table 'Aster' 6-max Seat #2 is the button
Seat 1: Ann: folds ($4 in chips)
Seat 2: Ann ($12.50 in chips)
Seat 4: Bo (2) ($0.80 in chips)
Seat 5: Cy ($9 in chips) is sitting out
Seat 6: Zoë ($20 in chips)
Bo (2): posts small blind $0.25
Zoë: posts big blind $0.50
Dee: sits out
*** DEALING HANDS ***
Dealt to Ann [Qs Qh 9d 5c 2s]
Ann: folds: folds
Cy said, "Ann: raises $9 to $10"
Ann: raises $0.50 to $1
Bo (2): calls $0.55 and is all-in
Zoë has timed out
Zoë: calls $0.50
Bo (2): discards 1 card
Zoë: stands pat
Ann: discards 3 cards [9d 5c 2s]
Dealt to Ann [Qs Qh] [Qd 7h 3c]
Zoë: checks
Ann: bets $1
Zoë: calls $1
*** SHOW DOWN ***
Ann: shows [Qs Qh Qd 7h 3c] (three of a kind, Queens)
Zoë: mucks hand
Ann collected $2.30 from side pot
Bo (2): shows [Ac Jc 8c 6c 4c] (a flush, Ace high)
Bo (2) collected $2.30 from main pot
*** SUMMARY ***
Total pot $4.80 Main pot $2.30. Side pot $2.30. | Rake $0.20
Seat 2: Ann (button) showed [Qs Qh Qd 7h 3c] and won ($2.30) with three of a kind, Queens
Seat 4: Bo (2) (small blind) showed [Ac Jc 8c 6c 4c] and won ($2.30) with a flush, Ace high
Seat 6: Zoë (big blind) mucked
"""
PLAY_CHIPS = """\
PokerStars Game #7002:  5 Card Draw Pot Limit (100/200) - 2020/03/04 18:02:00 ET
Table 'Aster' 6-max (Play Money) Seat #3 is the button
Seat 1: Bo (1,000 in chips)
Seat 3: Ann (1200 in chips)
Ann: posts small blind 100
Bo: posts big blind 200
*** DEALING HANDS ***
Dealt to Ann [Kh Jh 8h 5h 3h]
Ann: folds
Uncalled bet (100) returned to Bo
Bo collected 200 from pot
*** SUMMARY ***
Total pot 200 | Rake 0
"""
TOURNAMENT = """\
PokerStars Hand #7003: Tournament #88, $1.00+$0.10 USD 5 Card Draw No Limit - Level IV (50/100) - 2020/03/04 18:09:00 ET
Table '88 1' 6-max Seat #1 is the button
Seat 2: Bo (500 in chips) is sitting out
Seat 3: Cy (70 in chips)
Seat 6: Ann (600 in chips)
Bo: posts the ante 10
Cy: posts the ante 10
Ann: posts the ante 10
Bo: posts small blind 50
Cy: posts big blind 60 and is all-in
*** DEALING HANDS ***
Dealt to Ann [9s 7d 5c 3h 2s]
Ann: raises 140 to 200
Bo: folds
Uncalled bet (140) returned to Ann
Cy: discards 2 cards
Ann: discards 5 cards [9s 7d 5c 3h 2s]
Dealt to Ann [As Ad 4c 6h Js]
*** SHOW DOWN ***
Cy: shows [Ks Kd 8c 8h 2d] (two pair, Kings and Eights)
Ann: mucks hand
Cy collected 200 from pot
*** SUMMARY ***
Total pot 200 | Rake 0
"""


def fields(text):
    (deal,) = load(text.encode()).deals
    return deal.fields


def test_a_hand_for_money_with_talk_odd_names_and_a_side_pot():
    found = fields(MONEY)
    assert found["names"] == ["Ann", "Bo (2)", "Zoë", "Ann: folds"]
    table = [found["options"][name] for name in ("stacks", "blinds", "min_bet", "limit")]
    assert table == [[1250, 80, 2000, 400], [25, 50], 50, "fixed"]
    own = [move for seat, move in found["moves"] if seat == 0]
    assert own == ["raise 100", "discard 9d 5c 2s", "bet 100"]
    assert found["rewards"] == [40, 160, -200, 0], "before rake"


def test_play_chips_and_tournaments():
    found = fields(PLAY_CHIPS)
    assert (found["options"]["stacks"], found["options"]["limit"], found["rewards"]) == (
        [1200, 1000],
        "pot",
        [-100, 100],
    )
    found = fields(TOURNAMENT)
    assert (found["options"]["ante"], found["options"]["blinds"], found["rewards"]) == (10, [50, 100], [-70, -60, 130])


def test_a_cap_is_a_limit_on_the_stacks():
    capped = PLAY_CHIPS.replace("(100/200)", "(100/200 - 1,100 Cap)")
    assert fields(capped)["options"]["stacks"] == [1100, 1000]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", " \r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("$", "€").encode(),
        lambda text: text.replace("$", "£").replace("ë", "e").encode("cp1252"),
        lambda text: f"Transcript of your last hands\n\n*********** # 1 **************\n{text}\n\n".encode(),
    ],
)
def test_the_way_that_it_was_saved_makes_no_difference(saved):
    (deal,) = load(saved(MONEY)).deals
    assert [deal.fields[name] for name in ("options", "moves", "rewards")] == [
        fields(MONEY)[name] for name in ("options", "moves", "rewards")
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("5 Card Draw Limit", "Triple Draw 2-7 Lowball Limit", "another game than five-card draw: 'Triple Draw"),
        ("Dee: sits out", "Cy: posts big blind $0.50", "dead, extra or missing"),
        ("Dealt to Ann", "Hidden from", "no cards were dealt to you"),
        ("Zoë: checks", "Zoë: folds", "our rules don't let 'Zoë' fold"),
        ("*** SUMMARY ***", "", "cut off"),
        ("Total pot $4.80", "Total pot $5.80", "a pot of 480, and its summary has 580"),
        ("[Qd 7h 3c]\n", "[Qd 7h]\n", "all of your cards"),
        ("Ac Jc 8c 6c 4c", "Ac Jc 8c 6c 4d", "would go to another player"),
        ("Ac Jc 8c 6c 4c", "Ac Jc 8c 6c 5c", "5c appears twice"),
        ("$12.50", "$12,50", "12,50 is not a sum"),
        ("$20 in", "$2,000,000 in", "each of the stacks"),
    ],
)
def test_a_hand_that_our_rules_cannot_express_is_skipped_with_its_cause(old, new, cause):
    hands = load((MONEY.replace(old, new) + PLAY_CHIPS).encode())
    (skipped,) = hands.skipped
    assert ([deal.line for deal in hands.deals], skipped["deal"]) == ([2], 1)
    assert skipped["cause"].startswith("#7001: ") and cause in skipped["cause"]


def test_a_file_is_reviewed_for_the_player_who_was_dealt_to():
    Path("r").write_text("\n\n".join([PLAY_CHIPS.replace("5 Card Draw", "Badugi"), MONEY, PLAY_CHIPS]), "utf-8")
    found = reviewed()
    first = found["decisions"][0]
    assert (first["deal"], first["played"], first["mistake"], len(found["decisions"])) == (3, "fold", True, 4)
    assert (found["statistics"]["totals"], [each["deal"] for each in found["statistics"]["skipped"]]) == (
        [40, -60],
        [1],
    )
    words = command("review", "r").words
    assert "Rake is ignored. A chip is a cent." in words
    assert "Skipped hand 1, #7002: it is another game" in words
    assert reviewed("--last", 1)["statistics"]["totals"] == [-100]


def test_what_the_others_showed_changes_no_verdict():
    Path("r").write_text(MONEY, "utf-8")
    Path("other").write_text(MONEY.replace("Ac Jc 8c 6c 4c", "As Ah Ad Ac Kd"), "utf-8")
    assert reviewed()["decisions"] == reviewed(path="other")["decisions"]


def test_what_cannot_be_reviewed_is_refused():
    Path("r").write_text(PLAY_CHIPS.replace("5 Card Draw", "Hold'em"))
    assert "has no hand that can be reviewed. Skipped hand 1, #7002: it is another game" in refusal("review", "r")
    Path("r").write_text(PLAY_CHIPS)
    assert "takes no --seat" in refusal("review", "r", "--seat", 1)
    Path("r").write_text(PLAY_CHIPS * (MAX_REVIEWED + 1))
    assert "at most 2,000 deals" in refusal("review", "r")
