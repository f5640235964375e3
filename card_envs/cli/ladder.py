"""`card-envs ladder`."""

import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table

from card_envs import games
from card_envs.cli import common
from card_envs.cli.ray_option import RayAddress, notices_to_stderr

if TYPE_CHECKING:
    from card_envs.evaluation import Ladder

WIDTH = 80
LONGEST_LABEL = 14
GAP = 2


def ladder(
    game: common.GameName,
    agents: Annotated[
        list[str] | None, typer.Argument(metavar="[AGENT]...", help="By default, all that the game comes with.")
    ] = None,
    episodes: Annotated[int, typer.Option(help="For each pairing. Rounded up to whole deals.")] = 10_000,
    seed: common.Seed = None,
    ray: RayAddress = None,
    option: common.RuleOptions = None,
    as_json: common.AsJson = False,
) -> None:
    """Measure agents against each other, on the same deals."""
    from card_envs import evaluation

    options = common.parse_options(game, option)
    ruleset = games.load(game, **options)
    with notices_to_stderr(ray), common.progress_bar("Playing", 1) as progress:
        outcome = evaluation.ladder(
            game, agents or [], episodes=episodes, seed=seed, ray=ray, progress=progress, **options
        )
    if as_json:
        results = [pairing._asdict() | asdict(result) for pairing, result in outcome.results.items()]
        about = {"env_id": ruleset.env_id, "options": ruleset.options, "seed": outcome.seed}
        common.print_json(about | {"agents": outcome.agents, "results": results})
        return

    played = next(iter(outcome.results.values())).episodes
    caption = f"{ruleset.env_id}: {ruleset.reward_unit} an episode, with 95% intervals, over {played:,} episodes each."
    if ruleset.players > 1:
        others = "the other" if ruleset.players == 2 else f"the other {ruleset.players - 1}"
        caption += f" The row's agent takes one seat, and the column's {others}."
    if cut_short := sum(result.truncated for result in outcome.results.values()):
        caption += f" A limit cut {cut_short:,} episodes short."
    print(textwrap.fill(caption, WIDTH))
    _print_table(outcome, common.plain_console())


def _print_table(outcome: "Ladder", console: Console) -> None:
    """Columns that don't fit go into a further table, and long names into a legend."""
    labels = {
        agent: agent if cell_len(agent) <= LONGEST_LABEL and agent.isprintable() else f"[{place}]"
        for place, agent in enumerate(outcome.agents, start=1)
    }
    columns = outcome.columns("+-" if console.options.ascii_only else "±")
    widest = max(cell_len(cell) for cells in [labels.values(), *columns.values()] for cell in cells) + GAP
    headings, fitting = list(columns), max(WIDTH // widest - 1, 1)
    for first in range(0, len(headings), fitting):
        shown = headings[first : first + fitting]
        table = Table(
            "", *(Column(labels.get(name, name), justify="right") for name in shown), box=None, pad_edge=False
        )
        for row in zip(labels.values(), *map(columns.get, shown), strict=True):
            table.add_row(*row)
        console.print("", table, width=WIDTH)
    for agent, label in labels.items():
        if label != agent:
            print(label, agent if agent.isprintable() else repr(agent))
