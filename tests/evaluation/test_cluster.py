"""Ray. Starting a local cluster takes seconds, so all that needs one shares one test."""

import contextlib
import functools
import json
import os
import socket
import sys
import threading
import time
from pathlib import Path
from unittest.mock import patch

import pytest
import ray

import card_envs
from card_envs import games
from card_envs.evaluation import _cluster as cluster
from card_envs.evaluation import _evaluate as evaluation
from card_envs.evaluation import _user_code as user_code
from tests.commands import command, refusal
from tests.constants import POKER, ROOT
from tests.modules import install_game, write_module
from tests.policies import random_policy
from tests.programs import run, start
from tests.training.trainers import TINY_FLAGS
from train import sweep

AGENTS = """
    import os
    import threading
    from pathlib import Path

    import numpy as np
    from carried_helper import BIAS

    def make(env, seed):
        generator, lock = np.random.default_rng(seed), threading.Lock()  # a lock can't be pickled

        def agent(observations, masks):
            with lock:
                return (masks * (1 + generator.random(masks.shape) + BIAS * np.arange(masks.shape[1]))).argmax(axis=1)

        return agent

    def fragile(env, seed):
        agent = make(env, seed)

        def dying(observations, masks):
            if os.getpid() != {driver} and not Path({marker!r}).exists():
                Path({marker!r}).touch()
                os._exit(1)
            return agent(observations, masks)

        return dying

    def careless(env, seed):
        return lambda observations, masks: np.full(len(masks), 38)
"""


@contextlib.contextmanager
def client_server(cluster_address):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = f"--address={cluster_address} --host=127.0.0.1 --port={port} --mode=legacy"
    with start("-m", "ray.util.client.server", *flags.split()) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"ray://127.0.0.1:{port}"
        finally:
            server.kill()


@pytest.mark.slow
def test_a_cluster_of_two_workers(tmp_path, monkeypatch, subtests, forget_games):
    monkeypatch.setattr(evaluation, "DEALS_PER_CHUNK", 16)
    monkeypatch.setattr(cluster, "QUEUED", 3)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    marker = tmp_path / "died"
    write_module(tmp_path, "carried", AGENTS.format(driver=os.getpid(), marker=str(marker)))
    write_module(tmp_path, "carried_helper", "BIAS = 0.01")
    random_policy().save(tmp_path / "policy.safetensors")
    (site := tmp_path / "site").mkdir()
    install_game(site)
    monkeypatch.setenv("PYTHONPATH", f"{site}:{ROOT}")

    def evaluate(agent, **arguments):
        return card_envs.evaluate(POKER, agent, episodes=500, seed=1, **arguments)

    monkeypatch.setenv("RAY_OVERRIDE_RESOURCES", '{"CPU": 2}')
    environment = dict(os.environ)
    with cluster.connected(True):
        monkeypatch.chdir(tmp_path)  # only now, so that the workers know nothing of this folder

        with subtests.test("it keeps to this machine"):
            assert [(node["NodeManagerAddress"], node["Resources"]["CPU"]) for node in ray.nodes()] == [
                ("127.0.0.1", 2)
            ]
            assert "dashboard" not in ray._private.worker._global_node.all_processes
            ((process, folder, reporting),) = cluster.map_jobs(
                lambda _: (os.getpid(), Path.cwd(), os.environ["RAY_USAGE_STATS_ENABLED"]), [0], True, ()
            )
            assert process != os.getpid() and folder != tmp_path and reporting == "0"

        with subtests.test("results are the same"):
            opponents = ["policy.safetensors", "carried:make", "advisor:10"]
            for agent in ("random", "policy.safetensors", "carried:make", lambda _, masks: masks.argmax(axis=1)):
                assert evaluate(agent, opponents=opponents, ray=True) == evaluate(agent, opponents=opponents)

        with subtests.test("a lost worker changes nothing"):
            arguments = "eval", "poker", "carried:fragile", "--episodes", 500, "--seed", 1, "--json", "--ray"
            assert json.loads(command(*arguments).out)["ci95"] == list(evaluate("carried:make").ci95)
            assert marker.exists()

        with subtests.test("edited code replaces what the workers hold"):
            before = evaluate("carried:make")
            write_module(tmp_path, "carried_helper", "BIAS = -0.001")
            del sys.modules["carried"], sys.modules["carried_helper"]
            assert evaluate("carried:make", ray=True) == evaluate("carried:make") != before

        with subtests.test("errors and warnings come home"):
            with pytest.raises(ValueError, match=r"^action 38 is illegal.*$"):
                evaluate("carried:careless", ray=True, on_illegal="raise")
            with pytest.warns(UserWarning, match="masked-out"):
                evaluate("carried:careless", ray=True)
            lock = threading.Lock()
            with pytest.raises(ValueError, match=r"can't send.*module:name"):
                evaluate(lambda *_: lock, ray=True)

        with subtests.test("commands print the same"):
            for name in ("eval", "ladder"):
                arguments = name, "poker", "carried:make", *(["caller"] * (name == "ladder")), "--episodes", 200
                at_home = command(*arguments, "--seed", 1)
                assert at_home[0] == 0 and command(*arguments, "--ray", "--seed", 1) == at_home

        with subtests.test("outside games are there, installed or registered"):
            assert list(cluster.map_jobs(lambda name: games.find(name).env_id, ["ten"], True, ())) == [
                "CardEnvs/Ten-v0"
            ]
            write_module(tmp_path, "carried_game", "from docs.examples.ten.ruleset import Ten\nclass Dix(Ten): ...")
            sys.path.append(str(tmp_path))
            card_envs.register("dix", "Dix-v0", "carried_game:Dix")
            measure = functools.partial(card_envs.evaluate, "dix", "careful", episodes=40, seed=1)
            assert measure(ray=True) == measure()

        with subtests.test("another process joins by address"):
            address = ray.get_runtime_context().gcs_address
            arguments = f"eval poker carried:make --episodes 64 --seed 1 --json --ray {address}".split()
            output = run("-B", "-m", "card_envs", *arguments, cwd=tmp_path)
            expected = card_envs.evaluate(POKER, "carried:make", episodes=64, seed=1)  # one chunk, here as there
            assert json.loads(output)["ci95"] == list(expected.ci95)

        with subtests.test("and through Ray's client"), client_server(address) as address:
            output = run("-B", "-m", "card_envs", *arguments[:-1], address, cwd=tmp_path)
            assert json.loads(output)["ci95"] == list(expected.ci95)

        with subtests.test("a sweep comes home, and resumes"):
            arguments = (
                "poker",
                "--seeds",
                "3,4",
                "--json",
                *TINY_FLAGS,
                "--opponents",
                "policy.safetensors,carried:make,caller",
            )
            for steps in (["--steps", 256], ["--steps", 512, "--resume"]):
                away = command(*arguments, *steps, "--out", "away", "--ray", app=sweep.app)
                home = command(*arguments, *steps, "--out", "home", app=sweep.app)
                assert (away[0], away[1].replace("away", "home")) == (0, home[1]), away[2]
            for file in ("seed-3/policy.safetensors", "seed-4/checkpoint.safetensors", "seed-4/curve.png"):
                assert Path("away", file).read_bytes() == Path("home", file).read_bytes()
            assert any(Path("away/seed-3/logs").iterdir())

    assert not ray.is_initialized()
    assert not any(name.startswith("RAY_") for name in os.environ.keys() - environment.keys())


@pytest.mark.parametrize(
    ("arguments", "address"),
    [
        (["poker", "caller"], None),
        (["poker", "caller", "--ray"], "local"),
        (["--ray", "poker", "caller"], "local"),
        (["poker", "caller", "--ray", "--json"], "local"),
        (["poker", "--ray", "trained:1"], "local"),
        (["poker", "--ray", "advisor:100"], "local"),
        (["poker", "--ray", "auto", "caller"], "auto"),
        (["poker", "caller", "--ray", "head:6379"], "head:6379"),
        (["poker", "caller", "--ray=ray://head:10001"], "ray://head:10001"),
    ],
)
def test_the_address_is_optional(arguments, address):
    with patch.object(
        cluster, "map_jobs", side_effect=lambda function, jobs, *_: (function(job) for job in jobs)
    ) as map_jobs:
        assert command("eval", *arguments, "--episodes", 4).status == 0
    assert (map_jobs.call_args and map_jobs.call_args.args[2]) == address


def test_an_address_is_handed_to_ray_once_it_answers():
    with socket.socket() as ours, patch.object(ray, "init") as init, patch.object(ray, "shutdown") as shutdown:
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        assert f"can't reach Ray at {address}" in refusal("eval", "poker", "caller", "--ray", address)
        assert "HOST:PORT" in refusal("eval", "poker", "caller", "--ray=nowhere")
        ours.listen()
        with cluster.connected(address):
            assert (init.call_count, init.call_args.args, shutdown.called) == (1, (address,), False)
        assert shutdown.called


def test_only_the_users_own_code_travels(importable, monkeypatch):
    (importable / "own").mkdir()
    write_module(importable / "own", "agent", "import numpy")
    write_module(importable / "own", "used_later", "")
    write_module(importable, "unrelated", "")
    monkeypatch.chdir(importable / "own")
    __import__("own.agent")
    assert user_code.collect(["own.agent", "numpy", "json"]).keys() == {"own/agent.py", "own/used_later.py"}
