"""What the server does for the page, and how it shares a record with the console."""

import json
from urllib.parse import quote

import pytest

from card_envs import register, solve
from card_envs.agents import PRETRAINED
from tests.commands import command, refusal
from tests.console.shared import lines_of, recorded, replayed
from tests.modules import write_module
from tests.web.site import Refused


def console(site, *arguments, typed=()):
    return command("play", "draw", "--no-rules", "--record", site.record, *arguments, typed=typed)


def test_a_restarted_server_goes_on_in_the_middle_of_a_hand(site):
    table = site.until(site.new("draw", "human", "easy", "caller", episode="tournament"), "ending")
    table = site.until(site.go(site.until(site.go(table), "turn"), "raise 17"), "turn")
    site.restart()
    assert site.call("lobby")["unfinished"] == [
        {"key": table["key"], "game": "draw", "names": ["You", "Station", "caller"], "deals": 1}
    ]
    assert site.call("table/show", key=table["key"]) == table
    assert "You raised to 17." in [news["text"] for news in table["news"]]


def test_a_match_passes_between_the_browser_and_the_console(site):
    table = site.until(site.new("draw", "human", "caller", max_hands=4, limit="fixed"), "ending")
    table = site.go(site.until(site.go(table), "turn"), "raise 4")
    assert "is being played at another console or in a browser" in console(site, "--resume").err
    site.call("table/leave", key=table["key"])
    assert "You raised to 4." in console(site, "--resume", typed=["s", "c", "c"]).words
    table = site.call("table/show", key=table["key"])
    assert table["board"]["stage"][0] == "hand 3"
    assert [news for news in table["news"] if news["text"] in ("You called 1.", "You checked.")]
    assert "in 4 hands" in site.until(table, "over")["summary"][0][0]
    assert [path.name for path in site.record.parent.glob("record*")] == ["record.jsonl"]
    assert [deal["deal"] for deal in replayed(site.record)["deals"]] == [1, 2, 3, 4]
    printed = json.loads(command("review", site.record, "--json").out)
    assert site.finished(site.call("review/record", game="draw"))["statistics"] == printed["statistics"]


def test_a_record_of_the_first_release_is_resumed(site):
    site.record.write_text(recorded("27").read_text("utf-8").splitlines()[0] + "\n", "utf-8")
    (match,) = site.call("lobby")["unfinished"]
    assert site.call("table/show", key=match["key"])["board"]["stage"][0] == "game 2"


def test_a_costly_move_is_confirmed_and_an_illegal_one_is_explained(site):
    table = site.until(site.new("draw", "human", "caller"), "turn")
    where = {"key": table["key"], "moment": table["moment"]}
    assert table["controls"]["bet"]["sizes"]["All-in"] == table["controls"]["bet"]["most"] == 100
    with pytest.raises(Refused, match="400: the smallest raise is to 4"):
        site.call("table/move", **where, move="raise 3")
    assert site.call("table/move", **where, move="raise 100")["caution"]["question"] == "Go all-in?"
    assert site.go(table, "raise 100")["board"]["seats"][0]["status"] == "all-in"


def test_a_new_game_keeps_the_players_and_may_change_a_rule(site):
    table = site.new("poker", "Zoë", "easy", "Max", episode="tournament")
    again = site.call("table/again", key=table["key"], moment=table["moment"], options={"final_call": "required"})
    assert again["names"] == table["names"] == ["Zoë", "Station", "Max"]
    assert again["key"] != table["key"]
    assert ["nobody has to call" in " ".join(each["rules"]) for each in (table, again)] == [True, False]


def test_the_expert_level_seats_the_solver_or_the_best_bot(site):
    assert [site.new(game, "human", "expert")["names"][1] for game in ("kuhn", "draw", "27")] == [
        "solver",
        "solver",
        "expert",
    ]


def test_an_own_policy_is_watched_with_cards_and_chances_and_seated_again(site):
    site.restart(mine=str(PRETRAINED / "poker.safetensors"))
    assert [game["name"] for game in site.call("lobby")["games"] if "mine" in game["agents"]] == ["poker", "draw"]
    table = site.go(site.new("poker", "mine", "mine"))
    assert [len(seat["cards"]) for seat in table["board"]["seats"]] == [5, 5]
    assert sum(chance for _, chance in table["choice"]["chances"]) == pytest.approx(1, abs=0.05)
    site.until(table, "ending")
    assert lines_of(site.record)[0]["agents"] == ["", ""]
    site.restart(**site.agents)
    assert site.call("table/show", key=table["key"])["names"] == ["mine 1", "mine 2"]
    site.restart()
    with pytest.raises(Refused, match="with --agent"):
        site.call("table/show", key=table["key"])


@pytest.mark.parametrize(
    ("agent", "cause"),
    [("mine", "NAME=SPEC"), ("hard=caller", "is taken"), ("a/b=caller", "one word"), ("a=none.zip", "none.zip")],
)
def test_a_bad_agent_is_one_line_at_the_start(site, agent, cause):
    assert cause in refusal("web", "--no-browser", "--port", 0, "--agent", agent)


def test_an_agents_bug_is_told_and_leaves_the_game_as_it_was(site, importable):
    write_module(importable, "web_broken", "def make(env, seed):\n    return lambda observations, masks: 1 / 0")
    site.restart(broken="web_broken:make")
    table = site.new("kuhn", "broken", "broken")
    with pytest.raises(Refused, match="500: your agent failed with ZeroDivisionError"):
        site.go(table)
    assert site.call("table/show", key=table["key"]) == table


def test_an_outside_game_gets_text_and_buttons(site, forget_games):
    register("ten", "CardEnvs/Ten-v0", "docs.examples.ten.ruleset:Ten")
    game = site.call("lobby")["games"][-1]
    table = site.new("ten", "human", *["random"] * (game["players"] - 1))
    while table["stage"] != "over":
        assert table["board"]["texts"]
        table = site.go(table, table["controls"] and table["controls"]["buttons"][-1]["move"])
    assert table["summary"][0][0] == "You"


def test_people_and_agents_take_turns_with_a_deck_of_set(site):
    table = site.go(site.new("set", "A", "greedy"))
    for move in [*["deal"] * 6, "stop"]:
        table = site.go(table, move)
    assert (table["stage"], table["next_player"]) == ("ending", "greedy")
    site.restart()
    table = site.until(site.call("table/show", key=table["key"]), "over")
    assert table["summary"][-1] == ["greedy won, on the same deck."]
    assert site.call("review/played")["matches"][0]["people"] == [0]


@pytest.mark.parametrize(("content", "cause"), [(b"", "no finished deal"), (b"\x89PNG\x00", "<i>.txt, line 1")])
def test_a_file_that_is_no_record_is_named(site, content, cause):
    with pytest.raises(Refused, match=cause):
        site.finished(site.call("review/file?settings=" + quote('{"name": "<i>.txt"}'), content))


def test_a_drill_takes_one_answer_to_a_question(site):
    drill = site.call("drill/new", game="kuhn", count=1, seed=0)
    move = site.call("drill/show", **drill)["question"]["controls"]["buttons"][0]["move"]
    assert site.call("drill/answer", **drill, number=1, move=move)["verdict"]["played"] == move
    with pytest.raises(Refused, match="409"):
        site.call("drill/answer", **drill, number=1, move=move)
    assert "question" not in site.call("drill/show", **drill)


def test_a_spot_is_what_solve_gives(site):
    where = {"game": "leduc", "options": {}, "line": ["bet", "call", "Ks"]}
    spot = solve("leduc", where["line"])
    assert site.call("study/spot", **where) == spot.as_dict() | {"movers": [0, 1, None]}
    assert site.call("study/hand", **where, cards="Kh")["chances"] == list(spot.for_hand("Kh").values())
    with pytest.raises(Refused, match="400: 'stand' is illegal"):
        site.call("study/spot", **where | {"line": ["stand"]})
