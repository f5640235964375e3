"""What a player's mistakes add up to: by kind of decision, the costliest habit, and the trend from match to match."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import groupby
from typing import Any

from card_envs._display.advice import Verdict
from card_envs.records.deal import Deal

MOST_PARTS = 8  # of a trend
DECISIONS_IN_A_PART = 30  # where each deal is an episode of its own


class Reviewed(Verdict):
    deal: int
    """The line of the record."""
    move: int
    """In that deal, from 1."""


def losses(verdicts: Sequence[Reviewed], deals: int) -> dict[str, Any]:
    """The `rate` is in stakes for 100 deals. Only mistakes count, since smaller losses are mostly noise."""
    costs = [verdict["loss"] / verdict["stake"] for verdict in verdicts if verdict["mistake"]]
    return {"mistakes": len(costs), "rate": 100 * sum(costs) / max(deals, 1)}


def by_kind(verdicts: Sequence[Reviewed], deals: int) -> list[dict[str, Any]]:
    """The costliest first."""
    groups = _grouped(verdicts, lambda verdict: verdict["kind"])
    rows = [{"kind": kind, "decisions": len(group), **losses(group, deals)} for kind, group in groups.items()]
    return sorted(rows, key=lambda row: (-row["rate"], row["kind"]))


def main_leak(verdicts: Sequence[Reviewed], deals: int) -> dict[str, Any] | None:
    mistakes = [verdict for verdict in verdicts if verdict["mistake"] and verdict["fault"]]
    groups = _grouped(mistakes, lambda verdict: (verdict["kind"], verdict["fault"])).values()
    rows = [{"kind": group[0]["kind"], "fault": group[0]["fault"], **losses(group, deals)} for group in groups]
    return max(rows, key=lambda row: row["rate"], default=None)


def trend(verdicts: Sequence[Reviewed], deals: Sequence[Deal]) -> list[dict[str, Any]]:
    """A row for each match, or for each run of matches if there are many or they are single deals."""
    matches: list[list[int]] = []
    for _, alike in groupby(deals, lambda deal: json.dumps(deal.match, sort_keys=True)):
        for place, deal in enumerate(alike):
            if not place or deal.fields["deal"] == 1:
                matches.append([])
            matches[-1].append(deal.line)
    count = min(len(matches), MOST_PARTS)
    if len(matches) == len(deals):
        count = min(count, len(verdicts) // DECISIONS_IN_A_PART)
    rows = []
    for part in range(count if count > 1 else 0):
        run = matches[part * len(matches) // count : (part + 1) * len(matches) // count]
        lines = {line for match in run for line in match}
        within = [verdict for verdict in verdicts if verdict["deal"] in lines]
        rows.append({"first": min(lines), "last": max(lines), "deals": len(lines), **losses(within, len(lines))})
    return rows


def _grouped(verdicts: Sequence[Reviewed], key: Callable[[Reviewed], Hashable]) -> dict[Any, list[Reviewed]]:
    groups = defaultdict(list)
    for verdict in verdicts:
        groups[key(verdict)].append(verdict)
    return groups
