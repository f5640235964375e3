"""`card-envs review`."""

from collections import deque
from itertools import islice
from typing import Annotated

import typer

from card_envs import checks
from card_envs._util.files import expanded
from card_envs._util.limits import MAX_REVIEWED, MAX_SEATS
from card_envs.cli import arguments, output


def review(
    file: arguments.RecordFile,
    seat: Annotated[int, typer.Option(metavar="N", help="Whose decisions. The first seat is 0.")] = 0,
    last: Annotated[int | None, typer.Option(metavar="N", help="Only the last N hands or games.")] = None,
    seed: Annotated[int, typer.Option(help="For the deals on which the choices are played out.")] = 0,
    ascii_only: arguments.AsciiOnly = False,
    as_json: arguments.AsJson = False,
) -> None:
    """Find a player's costliest mistakes in a record."""
    from card_envs._console.review import Page
    from card_envs._console.terminal import Terminal
    from card_envs.engine.rng import checked_seed
    from card_envs.records import review as reviews
    from card_envs.records.lines import read_lines
    from card_envs.records.reading import CheckedRecord

    seat, seed = checks.whole("--seat", seat, 0, MAX_SEATS - 1), checked_seed(seed)
    too_many = ValueError(f"a review takes at most {MAX_REVIEWED:,} deals, and {file} has more; add --last N")
    if last is None and expanded(file).is_file() and any(islice(read_lines(file), MAX_REVIEWED, None)):
        raise too_many
    record = CheckedRecord(file)
    deals = deque(record, MAX_REVIEWED if last is None else checks.whole("--last", last, 1, MAX_REVIEWED))
    if last is None and record.sound > MAX_REVIEWED:  # a pipe can't be counted first
        raise too_many
    if not deals:
        record.raise_first_fault()
        raise ValueError(f"{file} has no finished deal to review")
    chosen, seat = reviews.deals_of(deals, seat)
    with output.progress_bar("Reviewing", len(chosen)) as progress:
        result = reviews.review(chosen, seat, seed, progress)
    if as_json:
        decisions = [decision._asdict() for decision in result.decisions]
        output.print_json({"decisions": decisions, "statistics": result.statistics})
    else:
        screen = Terminal(ascii_only)
        page = Page(result, screen)
        if screen.is_interactive:
            with screen.taken_over():
                page.browse()
        page.print()
        if left_out := len(deals) - len(chosen):
            screen.say(f"Left out, as they are of another game or player: {left_out:,} of {len(deals):,} deals.")
    record.raise_first_fault()
