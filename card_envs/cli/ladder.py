"""`card-envs ladder`."""

import math
import sys
import textwrap
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer
from rich.cells import cell_len

from card_envs import games
from card_envs.cli import common
from card_envs.cli.ray_option import RayAddress, aside

if TYPE_CHECKING:
    from card_envs.evaluation import Evaluation
    from card_envs.evaluation._ladder import Ladder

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
    from card_envs.evaluation._ladder import climb

    options = common.parse_options(game, option)
    ruleset = games.load(game, **options)
    with aside(ray), common.progress_bar("Playing", 1) as progress:
        outcome = climb(game, agents or [], episodes=episodes, seed=seed, ray=ray, progress=progress, **options)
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
    print(textwrap.fill(caption, WIDTH), *table(outcome, _plus_minus()), sep="\n")


def table(outcome: "Ladder", plus_minus: str) -> list[str]:
    """Columns that don't fit go into a further block, and long names into a legend."""
    labels = {
        agent: agent if cell_len(agent) <= LONGEST_LABEL and agent.isprintable() else f"[{place}]"
        for place, agent in enumerate(outcome.agents, start=1)
    }
    cells = {tuple(pairing): _cell(result, plus_minus) for pairing, result in outcome.results.items()}
    alone = (outcome.agents[0], None) in cells
    headings = {None: "alone"} if alone else labels
    columns = [
        _aligned([heading, *(cells[agent, opponents] for agent in labels)], right=True)
        for opponents, heading in headings.items()
    ]
    margin = _aligned(["", *labels.values()], right=False)
    blocks = [margin]
    for column in columns:
        if cell_len(blocks[-1][0]) + GAP + cell_len(column[0]) > WIDTH:
            blocks.append(margin)
        blocks[-1] = [line + " " * GAP + cell for line, cell in zip(blocks[-1], column, strict=True)]
    legend = [
        f"{label} {agent if agent.isprintable() else repr(agent)}" for agent, label in labels.items() if label != agent
    ]
    return [line for block in [*blocks, legend] if block for line in ["", *block]]


def _cell(result: "Evaluation", plus_minus: str) -> str:
    margin = result.ci95[1] - result.mean
    digits = 2 if max(abs(result.mean), margin if math.isfinite(margin) else 0) < 100 else 0
    return f"{result.mean:+z.{digits}f} {plus_minus}{margin:.{digits}f}"


def _aligned(cells: list[str], right: bool) -> list[str]:
    width = max(map(cell_len, cells))
    paddings = [" " * (width - cell_len(cell)) for cell in cells]
    return [padding + cell if right else cell + padding for cell, padding in zip(cells, paddings, strict=True)]


def _plus_minus() -> str:
    return "±" if "utf" in (sys.stdout.encoding or "").lower() else "+-"
