"""Who sat where, as a record keeps it."""

from collections.abc import Mapping, Sequence
from typing import Any

from card_envs import checks
from card_envs._play import levels
from card_envs._play.seating import Seat, unnumbered
from card_envs._util.defaults import YOU, seat_names
from card_envs.agents import PERSON, is_built_in
from card_envs.engine.ruleset import Ruleset
from card_envs.records.deal import Deal, checked_names

UNKNOWN = ""  # in place of a file or a module, since a record must never make us load one


def seating_fields(seats: Sequence[Seat], ruleset: Ruleset) -> dict[str, Any]:
    """For a record. The agents are written only where the names don't tell them."""
    names, agents = [seat.name for seat in seats], recorded_specs(seats, ruleset)
    return {"names": names} | ({} if agents == _implied(names, ruleset) else {"agents": agents})


def recorded_specs(seats: Sequence[Seat], ruleset: Ruleset) -> list[str]:
    return [_if_built_in(seat.spec, ruleset) for seat in seats]


def recorded_seats(deal: Deal) -> list[Seat]:
    return seats_in(deal.fields, deal.start.ruleset)


def seats_in(fields: Mapping[str, Any], ruleset: Ruleset) -> list[Seat]:
    players = len(checks.as_list(fields.get("names")))
    names = checked_names(fields.get("names"), max(players, 1))
    specs = checked_names(fields.get("agents") or _implied(names, ruleset), players)
    return [Seat(_if_built_in(spec, ruleset), name) for spec, name in zip(specs, names, strict=True)]


def _implied(names: Sequence[str], ruleset: Ruleset) -> list[str]:
    is_alone = names[0] in (YOU, *seat_names(1))
    return [
        _if_built_in(unnumbered(name), ruleset) or (UNKNOWN if is_alone and seat else PERSON)
        for seat, name in enumerate(names)
    ]


def _if_built_in(spec: str, ruleset: Ruleset) -> str:
    return spec if is_built_in(spec, ruleset) or spec in levels.styles(ruleset) else UNKNOWN
