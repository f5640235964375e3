"""`python -m benchmarks`."""

import os
import platform
import warnings
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import typer

from card_envs import checks
from card_envs._util import extras
from card_envs._util.files import write_atomically
from card_envs.cli import arguments, output, running

app = running.new_app()

PACKAGES = ("card-envs", "numba", "gymnasium", "open-spiel", "rlcard", "pettingzoo", "eval7", "sb3-contrib", "torch")
CHARTED = ("peers", "training")


def machine() -> dict[str, Any]:
    facts = Path("/proc/cpuinfo")
    lines = facts.read_text().splitlines() if facts.exists() else []
    processor = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), None)
    return {
        "processor": processor or platform.processor(),
        "cores": os.cpu_count(),
        "python": platform.python_version(),
        **{package: version(package) for package in PACKAGES},
    }


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


@app.command()
def benchmark(
    only: Annotated[str | None, typer.Option(metavar="A,B", help="Some sections, such as peers,memory.")] = None,
    seconds: Annotated[float, typer.Option(min=0.01, max=600, help="To time each workload for.")] = 2.0,
    chart: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the ratios to the peers as a PNG.")] = None,
    as_json: arguments.AsJson = False,
) -> None:
    """Measure card-envs and its peers in one run. Keep the machine otherwise idle."""
    warnings.filterwarnings("ignore", message=".*precision lowered")  # from PettingZoo's hold'em
    with extras.needs("bench"):
        from benchmarks import chart as charts
        from benchmarks.rows import SECTIONS, Row
    asked = only.split(",") if only else [name for name in SECTIONS if name != "gpu"]
    names = [checks.one_of("--only", name.strip(), SECTIONS) for name in asked]
    if chart and not set(names) & set(CHARTED):
        raise ValueError(f"--chart draws the sections {' and '.join(CHARTED)}, and --only has left them out")
    if not as_json:
        print(", ".join(f"{name} {value}" for name, value in machine().items()))
    results: list[tuple[str, Row]] = []
    for name in names:
        for row in SECTIONS[name](seconds):
            results.append((name, row))
            if not as_json:
                compared = f"{row.ratio:6.2f}x {row.against} ({figure(row.their_value)})" if row.their_value else ""
                print(f"{row.name:30}{figure(row.value):>11} {row.unit:11}{compared}".rstrip(), flush=True)
    if as_json:
        rows = [{"section": name, **row._asdict(), "ratio": row.ratio} for name, row in results]
        output.print_json({"machine": machine(), "rows": rows})
    if chart:
        write_atomically(chart, charts.draw([row for name, row in results if name in CHARTED]))


if __name__ == "__main__":
    running.run(app, "python -m benchmarks")
