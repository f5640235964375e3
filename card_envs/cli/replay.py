"""`card-envs replay`."""

import json
from typing import Annotated

import typer

from card_envs._util.words import counted
from card_envs.cli import arguments


def replay(
    file: arguments.RecordFile,
    seat: Annotated[int | None, typer.Option(metavar="N", help="Show only what this seat saw. The first is 0.")] = None,
    ascii_only: arguments.AsciiOnly = False,
    as_json: arguments.AsJson = False,
) -> None:
    """Step through a record, and check it against the rules."""
    from card_envs._console import replay as viewer
    from card_envs._console.terminal import Terminal
    from card_envs.records.reading import CheckedRecord

    record = CheckedRecord(file)
    if as_json:  # a deal at a time, so that memory stays flat
        opening = '{"deals": ['
        for deal in record:
            print(opening or ", ", json.dumps({"line": deal.line, **deal.fields}), sep="", end="")
            opening = ""
        errors = json.dumps([fault._asdict() for fault in record.faults])
        print(f'{opening}], "errors": {errors}, "ok": {json.dumps(not record.faults)}}}')
    else:
        for _ in viewer.replay(record, Terminal(ascii_only), seat):  # what the viewer skipped is checked all the same
            pass
        if record.sound or not record.faults:
            print(f"{counted(record.sound, 'deal')} played by the rules.")
    record.raise_first_fault()
