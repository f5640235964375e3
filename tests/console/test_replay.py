"""`card-envs replay` keeps its memory flat."""

from card_envs._ui.console import replay as viewer
from card_envs.cli.replay import replay
from card_envs.records import lines
from card_envs.records.reading import CheckedRecord
from tests.console.tables import recorded


def test_replay_prints_each_deal_before_it_reads_the_next(monkeypatch, capsys):
    def watched(path):
        for entry in lines.read_lines(path):
            printed.append(capsys.readouterr().out.count('"line"'))
            yield entry

    printed = []
    monkeypatch.setattr("card_envs.records.reading.read_lines", watched)
    replay(recorded("draw"), as_json=True)
    assert printed == [0, 1, 1]


def test_a_jump_far_back_reads_the_record_again(monkeypatch):
    monkeypatch.setattr(viewer, "KEPT", 2)
    cache = viewer._DealCache(CheckedRecord(recorded("draw")))
    assert [cache.first_from(line).line for line in (3, 1, 2, 0)] == [3, 1, 2, 1]
    assert cache.first_from(4) is None
