"""Reading a record's lines, whatever they hold."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from card_envs._util.limits import MAX_RECORD_LINE
from card_envs.records import lines
from card_envs.records.lines import RECORD
from card_envs.records.reading import FIELDS, Deal, read_record
from tests.console.shared import lines_of, recorded
from tests.constants import NAMES
from tests.strategies import WITH_FIXTURES, json_values


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"x" * (MAX_RECORD_LINE + 1), "at most 4,000,000 characters"),
        (b" " * (MAX_RECORD_LINE + 1) + b"{}", "at most 4,000,000 characters"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"format": "\xff"}', "not in UTF-8"),
        (b'{"seed": 1, "seed": 2}', "appears twice"),
        (b'{"seed": ' + b"9" * 5000 + b"}", "number"),
        (b'{"seed" 1, "deal": 2}', "not JSON at column 9"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_line_that_cannot_be_read(tmp_path, content, cause):
    (tmp_path / "r").write_bytes(content)
    ((line, found),) = read_record("r")
    assert line == 1
    assert cause in found


def test_a_line_is_seen_to_be_cut_off_wherever_the_cut_is():
    line = recorded("draw").read_text("utf-8").splitlines()[0]
    for length in range(1, len(line)):
        with pytest.raises(ValueError, match="is cut off"):
            lines.parse_line(line[:length].strip(), RECORD)


VALUES = json_values("players", "stacks", "blinds", "deck", "order", "button", "max_steps", "nearness", "x")


FUZZ = settings(max_examples=200, suppress_health_check=WITH_FIXTURES)


def assert_played_or_refused(path):
    for entry in read_record(path):
        assert list(entry.steps()) if isinstance(entry, Deal) else 5 < len(entry.cause) < 400


@FUZZ
@given(
    name=st.sampled_from(NAMES),
    field=st.sampled_from([*FIELDS, "version", "agents"]),
    value=VALUES,
    merge=st.booleans(),
)
def test_any_value_in_any_field_is_played_or_refused(tmp_path, name, field, value, merge):
    line = lines_of(recorded(name))[0]
    if merge and type(value) is type(line.get(field)) is dict:
        value = line[field] | value
    (tmp_path / "r").write_text(json.dumps(line | {field: value}))
    assert_played_or_refused("r")


@FUZZ
@given(name=st.sampled_from(NAMES), start=st.integers(0, 900), length=st.integers(0, 5), noise=st.binary(max_size=4))
def test_damaged_bytes_are_played_or_refused(tmp_path, name, start, length, noise):
    content = recorded(name).read_bytes().split(b"\n")[0]
    start %= len(content)
    (tmp_path / "r").write_bytes(content[:start] + noise + content[start + length :])
    assert_played_or_refused("r")
