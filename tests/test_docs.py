"""The manual's code runs, and its links lead somewhere."""

import re
import shlex
from urllib.parse import unquote

import pytest

from tests.commands import command
from tests.constants import ROOT
from tests.pages import CODE, PAGES, program_of
from tests.programs import run

LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|(?:src|href)=\"([^\"]+)\"")


def prose_of(page):
    return CODE.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ +(.*)", prose_of(page))
    return {re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-") for heading in headings}


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if program_of(page)], ids=lambda page: page.name)
def test_the_code_of_a_page_runs(page, tmp_path):
    # In a process of its own, because a page may register games or start workers.
    script = tmp_path / f"{page.stem.replace('-', '_')}_page.py"
    script.write_text(program_of(page), encoding="utf-8")
    run(script, cwd=tmp_path, PYTHONPATH=ROOT)
    if page.stem == "tutorial":  # it ends at the console, against the policy that its code trained
        (play,) = re.findall(r"(?m)^card-envs (.*)", page.read_text(encoding="utf-8"))
        assert "mine" in run("-m", "card_envs", *play.split(), cwd=tmp_path, PYTHONPATH=ROOT)


def test_the_sample_of_advise_is_what_it_prints():
    typed, _, shown = CODE.search((ROOT / "docs/commands.md").read_text(encoding="utf-8"))[3].partition("\n")
    assert command(*shlex.split(typed.removeprefix("$ card-envs"))).out.split() == shown.split()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_resolve(page):
    broken = []
    for link in map("".join, LINK.findall(re.sub(r"`[^`\n]*`", "", prose_of(page)))):
        if not re.match(r"\w+:", link):
            name, _, anchor = unquote(link).partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors_of(target)):
                broken.append(link)
    assert not broken
