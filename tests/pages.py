"""The manual's pages, and the code in them."""

import re

from tests.constants import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


CODE = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


def program_of(page):
    """The page's Python blocks on their own lines, so that a traceback's line numbers are the page's."""
    text, program = page.read_text(encoding="utf-8"), ""
    for block in CODE.finditer(text):
        if block[2] == "python":
            program += "\n" * (text.count("\n", 0, block.start(3)) - program.count("\n"))
            program += re.sub(f"(?m)^{block[1]}", "", block[3])
    return program
