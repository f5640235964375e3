"""Python modules: ours by their paths, and users' own written to a folder."""

import textwrap

from tests.constants import ROOT


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def write_module(folder, name, source):
    """Tests run in one process, so each needs a `name` of its own."""
    (folder / f"{name}.py").write_text(textwrap.dedent(source))


def install_game(folder, *more_entry_points):
    """Make `folder` look like a site-packages in which the example game is installed."""
    (metadata := folder / "ten-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: ten\nVersion: 1.0")
    lines = "[card_envs.games]", "ten = docs.examples.ten.ruleset:Ten", *more_entry_points
    (metadata / "entry_points.txt").write_text("\n".join(lines))
