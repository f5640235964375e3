"""The page in Chromium. Any error in its console fails a test."""

import re
import shutil
import threading
from itertools import combinations

import pytest
from playwright.sync_api import expect, sync_playwright

from card_envs import solve
from card_envs._web import study
from card_envs.engine import _cache as cache
from tests.console.shared import lines_of, replayed
from tests.playing import is_set
from tests.web.site import TOKEN

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"
PATIENCE = 240_000  # milliseconds, as a step may have to compile

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="the page's tests need chromium on PATH")]


@pytest.fixture(scope="module")
def tab():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", *OFFLINE.split()])
        page = browser.new_page(reduced_motion="reduce")
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda message: page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(error.stack))
        page.add_init_script("localStorage.pace = 0")
        yield page


@pytest.fixture
def page(tab, site):
    tab.errors = []
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.goto(f"{site.address}/?token={TOKEN}")
    tab.wait_for_selector(".lobby")
    yield tab
    assert tab.errors == []


def start(page, title, *choices, seed=1):
    page.locator(".tile", has=page.get_by_text(title, exact=True)).click()
    for label, value in choices:
        page.get_by_role("radiogroup", name=label).get_by_text(value, exact=True).click()
    page.get_by_label("Seed").fill(str(seed))
    page.keyboard.press("Enter")


def stage(page):
    """The next at which something is up to the person."""
    return page.wait_for_selector(".screen[data-stage]:not([data-stage=agent])").get_attribute("data-stage")


def act(page, *keys):
    """Press keys, say yes to any question, and wait for the game to move on."""
    changed = f".screen:not([data-moment='{page.get_attribute('.screen', 'data-moment')}'])"
    for key in keys:
        page.keyboard.press(key)
    while page.wait_for_selector(f"{changed}, dialog[open]").get_attribute("open") is not None:
        page.keyboard.press("y")


def cards(page, within):
    return page.eval_on_selector_all(f"{within} [data-card]", "cards => cards.map(card => card.dataset.card)")


def fits(page):
    page.set_viewport_size({"width": 640, "height": 800})
    return page.evaluate("document.documentElement.scrollWidth <= 640")


@pytest.mark.parametrize("title", ["Poker", "Five-card draw"])
def test_a_poker_tournament_is_played_to_its_end_by_keyboard(page, site, title):
    start(page, title, ("Players", "2"), ("Level", "Easy"), ("Chips", "20"), ("A last bet", "Must be called"))
    while (now := stage(page)) != "over":
        if now == "ending":
            expect(page.locator(".message")).to_contain_text(re.compile(r"(won|split) the pot of \d+"))
            act(page, "Enter")
        elif page.locator("button.card").count():
            act(page, "4", "5", "Enter")
        elif page.locator(".sizes").count():
            page.get_by_label("Size of the bet").press("End")
            act(page, "Enter")
        else:
            act(page, "c")
    expect(page.locator(".coach")).to_contain_text("won all the chips")
    report = replayed(site.record)
    assert report["ok"] and report["deals"][-1]["done"]
    assert [move for deal in report["deals"] for move in deal["moves"] if move == [0, "all-in"]]
    assert fits(page)


def test_a_hand_outlasts_a_reload_and_a_lost_server(page, site):
    page.goto(f"{site.address}/#/play/{site.new('draw', '<B>Zoë</B>', 'caller')['key']}")
    stage(page)
    page.keyboard.press("Control+c")  # which is the browser's
    page.keyboard.press("b")
    act(page, "1", "3", "Enter")
    stage(page)
    hand = cards(page, ".nearest")
    page.reload()
    expect(page.locator(".history")).to_contain_text("<B>Zoë</B> raised to 13.")
    assert cards(page, ".nearest") == hand

    page.locator("button.card").last.click()
    site.stop()
    page.get_by_role("button", name="Draw 1").click()
    expect(page.get_by_role("alert")).to_contain_text("The server isn't answering")
    site.start()
    expect(page.locator(".history")).to_contain_text("drew 1.")
    expect(page.get_by_role("alert")).to_be_empty()
    assert cards(page, ".thrown") == hand[-1:]
    assert page.errors and all("ERR_CONNECTION" in error for error in page.errors)
    page.errors.clear()


def test_set_is_played_with_mouse_and_keys(page, site):
    start(page, "SET", seed=3)
    stage(page)
    act(page, "Enter")
    page.get_by_role("button", name="Deal three more").dblclick(delay=60)
    expect(page.locator(".heading")).to_contain_text("Deck 15")
    assert not is_set(cards(page, ".set")[:3])
    act(page, "q", "a", "z")
    expect(page.locator(".message")).to_contain_text(re.compile(r"missed with 1 2 3\. The \w+ fails"))
    page.keyboard.press("?")
    expect(page.locator(".hinted")).to_have_count(1)
    assert len(cards(page, ".set")) == 12 and fits(page)
    while stage(page) != "over":
        found = next(filter(is_set, map(list, combinations(cards(page, ".set"), 3))), None)
        for card in found[:2] if found else []:
            page.click(f"[data-card='{card}']")
        act(page, page.get_attribute(f"[data-card='{found[2]}']", "data-key") if found else "+")
    expect(page.locator(".message")).to_contain_text("No SET was left")
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"\d+:\d\d"))
    assert lines_of(site.record)[0]["done"]


def test_27_points_is_played_to_its_end_by_its_hints(page, site):
    start(page, "27 points", ("Level", "Expert"), seed=2)
    while (now := stage(page)) != "over":
        if now == "turn" and "Round 6" in page.inner_text(".heading"):
            page.keyboard.press("?")
            page.wait_for_selector(".coach .lead")
        hinted = page.query_selector(".hinted")
        act(page, "Enter" if now == "ending" else hinted.get_attribute("data-key") if hinted else "d")
    expect(page.locator(".coach")).to_contain_text("final winner")
    assert lines_of(site.record)[-1]["done"] and fits(page)


@pytest.mark.parametrize("game", ["kuhn", "leduc"])
def test_two_people_pass_the_screen_at_a_plain_table(page, site, game):
    page.goto(f"{site.address}/#/play/{site.new(game, 'North', 'South')['key']}")
    while (now := stage(page)) != "over":
        assert ("Your card" in page.inner_text(".board")) == (now == "turn")
        act(page, "1" if now == "turn" else "Enter")
    expect(page.locator(".history")).to_contain_text("South showed")


def test_a_dropped_record_is_reviewed_and_its_mistakes_are_drilled(page, site):
    site.go(site.until(site.new("poker", "human", "caller", seed=92, ante=5, min_bet=2, limit="fixed"), "turn"), "fold")
    page.get_by_role("link", name="Review").click()
    page.set_input_files("[type=file]", site.record)
    page.locator(".mistakes a", has_text="Fold").click()
    expect(page.locator(".verdict")).to_contain_text("Mistake: fold")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".message")).to_contain_text("as everyone else folded")
    page.go_back()
    expect(page.get_by_text("Main leak")).to_be_visible()
    assert fits(page)
    page.keyboard.press("Enter")
    expect(page.get_by_text("You once went wrong here")).to_be_visible()
    page.keyboard.press("f")
    expect(page.locator(".verdict")).to_contain_text("Mistake: fold")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("0 of 1 right")


def test_a_line_is_studied_with_any_size_and_the_address_holds_it(page, site, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(study, "solve", lambda game, **options: release.wait(60) and solve(game, **options))
    page.goto(f"{site.address}/#/study/draw?stacks=8")
    expect(page.locator("#waiting")).to_contain_text("Solving")
    release.set()
    page.get_by_label("Another size").fill("5")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Seat 1 to move")
    page.get_by_label("Your cards").fill("As Ad Ac 5h 2d")
    page.keyboard.press("Enter")
    expect(page.locator(".class[aria-pressed=true]")).to_contain_text("AAA")
    page.locator(".moves a", has_text="Call").click()
    page.wait_for_selector(".moves a:has-text('Discard 3')")
    page.reload()
    expect(page.locator("aside")).to_contain_text("discard 5h 2d")
    page.get_by_text("Ranges", exact=True).click()
    expect(page.locator(".class").first.locator(".bar")).to_have_count(2)
    assert fits(page)
    page.go_back()
    expect(page.locator(".path [aria-current]")).to_contain_text("raise 5")


def test_a_first_solve_shows_how_far_the_compiling_has_got(page, site, monkeypatch):
    release, solve = threading.Event(), study.solve

    def slowly(game, **options):
        while not release.wait(0.2):
            cache.report_miss()
        return solve(game, **options)

    monkeypatch.setattr(study, "solve", slowly)
    page.goto(f"{site.address}/#/study/kuhn")
    expect(page.locator("#waiting")).to_contain_text("Compiling for this machine, which happens once: part")
    release.set()
    expect(page.locator("#waiting")).to_be_empty()
