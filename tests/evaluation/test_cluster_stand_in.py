"""What is asked of Ray and when, with a stand-in that starts nothing."""

import gc
import pickle
import sys
from types import SimpleNamespace

import pytest

import card_envs
from card_envs.evaluation import _cluster as cluster
from tests.constants import DRAW


class StandIn:
    """Like Ray's, its results hold read-only arrays. It notes every call."""

    cloudpickle = pickle

    def __init__(self):
        self.calls = []
        self.members = {
            "is_initialized": lambda: "init" in self.calls,
            "init": lambda *_, **__: None,
            "shutdown": lambda: None,
            "put": lambda value: value,
            "remote": lambda **_: lambda function: SimpleNamespace(remote=lambda *given: (function, given)),
            "get": self.result_of,
            "cancel": lambda job: None,
        }

    def __getattr__(self, name):
        if name not in self.members:
            raise AttributeError(name)
        return lambda *given, **named: self.calls.append(name) or self.members[name](*given, **named)

    @staticmethod
    def result_of(job):
        buffers = []
        packed = pickle.dumps(job[0](*job[1]), 5, buffer_callback=buffers.append)
        return pickle.loads(packed, buffers=[bytes(buffer) for buffer in buffers])


@pytest.fixture
def ray(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", stand_in := StandIn())
    monkeypatch.setattr(cluster, "_check_reachable", lambda address: None)
    monkeypatch.setattr(cluster.user_code, "collect", lambda modules: {})
    monkeypatch.setattr(cluster.user_code, "install", lambda sources: False)
    return stand_in


def test_details_from_a_cluster_are_the_local_ones(ray):
    options = {"episodes": 10_000, "seed": 0, "details": True, "episode": "match", "max_hands": 2}
    there, here = (card_envs.evaluate(DRAW, "advisor", ray=where, **options) for where in ("stand-in", None))
    assert there == here and there.statistics == here.statistics and ray.calls.count("get") == 2


@pytest.mark.parametrize("function", ["evaluate", "ladder", "compare"])
def test_after_an_error_nothing_of_ray_is_used_once_it_is_shut_down(ray, function, monkeypatch):
    monkeypatch.setattr("card_envs.evaluation._evaluate.Sample.merged", lambda *_: 1 / 0)
    agents = {"evaluate": ["caller"], "ladder": [["caller"]], "compare": ["caller", "advisor"]}[function]
    with pytest.raises(ZeroDivisionError) as caught:
        getattr(card_envs, function)(DRAW, *agents, episodes=20_000, ray="stand-in")
    assert ray.calls[-3:] == ["cancel", "cancel", "shutdown"]
    calls = ray.calls.copy()
    del caught
    gc.collect()
    assert ray.calls == calls
