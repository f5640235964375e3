"""What docs/web.md promises under "Safety"."""

import errno
import os
import signal
import subprocess
import sys
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor, as_completed
from urllib.parse import urlsplit

import pytest

from card_envs import new_game
from card_envs._web import app, limits, server, study, tables
from card_envs.agents import PRETRAINED
from card_envs.records import lines
from tests.commands import refusal
from tests.console.shared import cards_named, lines_of
from tests.web.site import TOKEN, Refused


def test_the_command_listens_on_loopback_and_its_token_outlasts_it(tmp_path):
    with server.listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"
    command = [sys.executable, "-m", "card_envs", "web", "--no-browser", "--port", "0"]
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path), "HOME": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment) as run:
        try:
            address = run.stdout.readline().strip()
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
            assert b"<title>card-envs" in opener.open(address).read()
        finally:
            run.send_signal(signal.SIGINT)
        assert (run.wait(), run.stderr.read()) == (130, "")
    (path,) = tmp_path.rglob("token")
    assert (urlsplit(address).hostname, urlsplit(address).query) == ("127.0.0.1", f"token={server.lasting_token(path)}")
    assert path.stat().st_mode & 0o077 == 0
    assert path.with_name("record.jsonl").is_file()


def test_the_token_of_the_first_address_becomes_a_cookie(site):
    for path, body in [("/", None), ("/?token=wrong%C3%A9", None), ("/js/main.js", None), ("/api/lobby", "{}")]:
        for cookie in (None, f"card-envs-{site.port}=wrong"):
            response = site.request(path, body, Cookie=cookie)
            assert (response.status, response.getheader("set-cookie")) == (403, None)
    response = site.request(f"/?token={TOKEN}", Cookie=None)
    assert (response.status, response.getheader("location")) == (303, "/")
    assert "HttpOnly" in response.getheader("set-cookie")
    assert site.request("/", Cookie=response.getheader("set-cookie").partition(";")[0]).status == 200


def test_another_host_or_origin_is_refused(site):
    for host in ("cards.example", "localhost.example", f"127.0.0.1.example:{site.port}", ""):
        assert site.request(f"/?token={TOKEN}", Host=host, Origin=None).status == 403
    for origin in ("http://cards.example", "null", f"http://127.0.0.1:{site.port + 1}"):
        assert site.request("/api/lobby", "{}", Origin=origin).status == 403
    name = f"localhost:{site.port}"
    assert site.request("/api/lobby", "{}", Host=name, Origin=f"http://{name}").status == 200


@pytest.mark.parametrize("players", [("human", "caller", "easy"), ("A", "B", "caller")])
def test_no_answer_holds_a_hidden_card_or_the_seed(site, players):
    table = site.new("draw", *players, seed=None, max_hands=3, limit="fixed")
    match = site.tables.open[table["key"]].match
    for _ in range(40):
        if table["stage"] == "over":
            break
        viewers = {"handover": [], "turn": [table["seat"]]}.get(table["stage"], [0] * (players[0] == "human"))
        game = match.story.finished[0].final if match.story.finished else match.game
        known = " ".join(game.text(seat).partition("Last hand")[0] for seat in viewers)
        shown = " ".join(game.ruleset.shown(game.state).values()) * game.done
        assert cards_named(site.answers[-1]) == cards_named(f"{known} {shown}")
        assert table["choice"] is None
        table = site.go(table, table["controls"] and ("stand" if "discard" in table["controls"] else "call"))
    site.call("lobby"), site.call("review/played")
    assert match.deals
    assert not [answer for answer in site.answers if str(match.game.seed) in answer]


def test_a_review_looks_into_a_persons_seat_only(site):
    site.until(site.new("draw", "human", "caller", limit="fixed"), "ending")
    with pytest.raises(Refused, match="no finished deal"):
        site.finished(site.call("review/record", game="draw", seat=1))


def test_the_cards_to_come_are_kept_back_in_set(site):
    table = site.new("set", "human")
    assert (table["stage"], table["board"]) == ("handover", None)
    assert len(site.go(table)["board"]["places"]) == site.answers[-1].count('"shape"') == 9


@pytest.mark.parametrize("name", ["this:s", "trained:1", str(PRETRAINED / "poker.safetensors"), "../record.jsonl"])
def test_a_request_names_no_path_or_module(site, name):
    with pytest.raises(Refused, match="400: a player must be"):
        site.call("table/new", game="draw", seats=[{"who": "human"}, {"who": name}])
    for call, arguments in [
        ("table/new", {"game": name, "seats": []}),
        ("table/new", {"game": "draw", "seats": [{"who": "human"}, {"who": "hard"}], "options": {"opponents": name}}),
        ("table/show", {"key": name}),
        ("review/record", {"game": "draw", "record": name}),
        ("study/spot", {"game": "kuhn", "options": {"against": name}, "line": []}),
    ]:
        with pytest.raises(Refused, match="400"):
            site.call(call, **arguments)
    assert site.request("/../app.py").status == site.request("/%2e%2e/app.py").status == 404
    assert "this" not in sys.modules


@pytest.mark.parametrize("body", ["", "[1]", "{", '{"key": []}', '{"key": "a", "more": 1}', "[" * 5000, b"\xff"])
def test_nonsense_is_refused_in_a_sentence(site, body):
    assert site.request("/api/table/show", body).status == 400


def test_every_answer_has_a_policy_and_the_page_writes_no_markup(site):
    for response in (site.request("/"), site.request("/api/lobby", "{}"), site.request("/", Cookie=None)):
        policy = response.getheader("content-security-policy")
        assert "default-src 'none'; script-src 'self';" in policy
        assert "unsafe" not in policy
        assert response.getheader("x-content-type-options") == "nosniff"
    assert site.new("kuhn", "<B>x</B>", "hard")["names"][0] == "<B>x</B>"
    assert not [path for path in app.STATIC.rglob("*.js") if "HTML(" in (code := path.read_text()) or "erHTML" in code]


def test_a_repeated_click_or_a_stale_tab_makes_no_second_move(site):
    table = site.go(site.new("set", "human"))
    with ThreadPoolExecutor(4) as pool:
        clicks = [pool.submit(site.go, table, "deal") for _ in range(4)]
    assert sorted(str(click.exception())[:3] for click in clicks) == ["409", "409", "409", "Non"]
    site.restart()
    with pytest.raises(Refused, match="409"):
        site.go(table, "deal")
    assert len(site.call("table/show", key=table["key"])["board"]["places"]) == 12


def test_uploads_and_requests_have_limits(site):
    with pytest.raises(Refused, match="413: a file may have at most 8 MB"):
        site.call("review/file", b" " * (limits.MAX_UPLOAD + 1))
    with pytest.raises(Refused, match="413"):
        site.call("table/show", key="a" * limits.MAX_REQUEST)
    with pytest.raises(Refused, match="at most 40 moves"):
        site.call("study/spot", game="kuhn", options={}, line=["check"] * 41)


def test_a_table_beyond_the_limit_closes_the_idlest_which_loses_nothing(site, monkeypatch):
    monkeypatch.setattr(tables, "MAX_TABLES", 2)
    first = site.go(site.go(site.new("set", "human")), "deal")
    later = [site.new("set", "human", seed=seed)["key"] for seed in (2, 3)]
    assert list(site.tables.open) == later
    assert site.call("table/show", key=first["key"]) == first


def test_solves_have_a_limit_and_hold_up_no_game(site, monkeypatch):
    release, solve = threading.Event(), study.solve
    monkeypatch.setattr(study, "solve", lambda game: release.wait() and solve(game))
    with ThreadPoolExecutor(limits.MAX_SOLVES + 1) as pool:
        calls = [pool.submit(site.call, "study/spot", game="kuhn", options={}, line=[]) for _ in range(5)]
        try:
            assert "429: 4 solves" in str(next(as_completed(calls, 60)).exception())
            assert site.new("set", "human")["stage"] == "handover"
        finally:
            release.set()
    assert sum(call.exception() is None for call in calls) == limits.MAX_SOLVES


def test_stopping_does_not_wait_for_a_solve(site, monkeypatch):
    solvers, started, release = [], threading.Event(), threading.Event()

    def endless(game):
        solvers.append(threading.current_thread())
        started.set()
        release.wait()

    monkeypatch.setattr(study, "solve", endless)
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(site.call, "study/spot", game="kuhn", options={}, line=[])
        started.wait()
        site.restart()
        release.set()
        assert call.exception() is not None
    assert solvers[0].daemon


def test_a_busy_port_is_one_line(site):
    assert f"port {site.port} is in use" in refusal("web", "--no-browser", "--port", site.port)


@pytest.mark.parametrize(("move", "writer"), [("call", (os, "fsync")), ("fold", (lines, "_write_whole"))])
def test_a_full_disk_is_told_and_the_move_can_be_made_again(site, monkeypatch, move, writer):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    seed = next(seed for seed in range(9) if new_game("draw", seed, players=2).seat == 0)
    table = site.new("draw", "human", "caller", seed=seed)
    with monkeypatch.context() as patch:
        patch.setattr(*writer, full)
        with pytest.raises(Refused, match=r"507: .*No space left on device\. Nothing is lost"):
            site.go(table, move)
    assert site.call("table/show", key=table["key"]) == table
    site.until(site.go(table, move), "ending")
    assert [line["moves"][0] for line in lines_of(site.record)] == [[0, move]]
