"""`card-envs replay`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from card_envs.cli import common
from card_envs.cli.play import AsciiOnly


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Written by play --record or by RecordGames.")],
    seat: Annotated[int | None, typer.Option(metavar="N", help="Show only what this seat saw. The first is 0.")] = None,
    ascii_only: AsciiOnly = False,
    as_json: common.AsJson = False,
) -> None:
    """Step through a record, and check it against the rules."""
    from card_envs._ui.console import replay as viewer
    from card_envs._ui.display.look import counted
    from card_envs._ui.display.screen import Screen
    from card_envs.records.reading import Deal, Fault, read_record

    faults: list[Fault] = []
    sound = 0

    def sound_deals() -> Iterator[Deal]:
        nonlocal sound
        for entry in read_record(file):
            if isinstance(entry, Fault):
                faults.append(entry)
            else:
                sound += 1
                yield entry

    deals = sound_deals()
    if as_json:
        lines = [{"line": deal.line, **deal.fields} for deal in deals]
        common.print_json({"ok": not faults, "deals": lines, "errors": [fault._asdict() for fault in faults]})
    else:
        viewer.replay(deals, Screen(ascii_only), seat)
        for _ in deals:  # what the viewer skipped is checked all the same
            pass
        if sound or not faults:
            print(f"{counted(sound, 'deal')} played by the rules.")
    if faults:
        more = f" (and {counted(len(faults) - 1, 'more line')} can't be played)" * (len(faults) > 1)
        raise ValueError(f"{file}, line {faults[0].line}: {faults[0].cause}{more}")
