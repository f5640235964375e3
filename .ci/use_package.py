"""Use an installed card-envs: `core` plays, solves and serves the page with no extra, and `train` also trains."""

import json
import os
import re
import subprocess
import sys
import urllib.request
from importlib.metadata import files
from pathlib import Path
from urllib.parse import urljoin

import gymnasium as gym

import card_envs
from card_envs.games import GAMES

assert "site-packages" in card_envs.__file__, card_envs.__file__
tops = {path.parts[0] for path in files("card-envs") or []}
assert all(top == ".." or top.startswith("card_envs") for top in tops), tops

for entry in GAMES:
    env = gym.make(entry.env_id)
    observation, info = env.reset(seed=0)
    shipped = "equilibrium" if entry.name in ("kuhn", "leduc") else "trained"
    env.step(card_envs.make_agent(shipped, env, seed=0)(observation, info["action_mask"]))
    assert card_envs.evaluate(entry.env_id, shipped, episodes=40, seed=0).episodes == 40
    typed = "\n" * 3 + "hint\nquit\n"
    table = subprocess.run(
        ["card-envs", "play", entry.name, "--names", "North", "--seed", "0"],
        input=typed,
        text=True,
        capture_output=True,
    )
    assert table.returncode == 0 and "North" in table.stdout, table


def report(*arguments):
    return json.loads(subprocess.check_output(["card-envs", *arguments, "--json"]))


Path("hand.jsonl").unlink(missing_ok=True)
play = "card-envs play poker --names North --seed 0 --no-rules --record hand.jsonl"
subprocess.run(play.split(), input="stand\nfold\nquit\n", text=True, stdout=subprocess.DEVNULL, check=True)
assert report("review", "hand.jsonl")["decisions"]
assert report("exploitability", "draw", "caller", "-o", "limit=fixed", "--episodes", "2000", "--seed", "0")["mean"] > 0

assert abs(card_envs.solve("CardEnvs/Kuhn-v0").value + 1 / 18) < 0.01
spot = report("solve", "draw", "raise 4", "--hand", "As Ah Ad 6c 2s")  # from the solutions that ship
assert spot["solved"] and spot["hand"]["strategy"].get("fold", 0) < 0.01, spot["hand"]

web = ["card-envs", "web", "--no-browser", "--port", "0", "--record", "hand.jsonl"]
os.environ["XDG_DATA_HOME"] = str(Path.cwd())  # for its token
with subprocess.Popen(web, stdout=subprocess.PIPE, text=True) as server:
    try:
        address = server.stdout.readline().strip()
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()).open
        for path in re.findall(r'(?:src|href)="([^#"]+)"', fetch(address).read().decode()):
            assert fetch(urljoin(address, path)).read(), path
        assert fetch(urljoin(address, "js/pages/play.js")).read()
        settings = json.dumps({"game": "draw", "seats": [{"who": "human"}, {"who": "hard"}]}).encode()
        assert len(json.load(fetch(urljoin(address, "api/table/new"), settings))["board"]["seats"][0]["cards"]) == 5
    finally:
        server.terminate()

if sys.argv[1] == "train":
    from sb3_contrib import MaskablePPO

    from card_envs.sb3 import export, make_vec_env

    model = MaskablePPO("MlpPolicy", make_vec_env("CardEnvs/Poker-v0", 64, seed=0), n_steps=16, n_epochs=1)
    export(model.learn(2048), "policy.safetensors")
    subprocess.run(["card-envs", "eval", "poker", "policy.safetensors", "--episodes", "400"], check=True)
