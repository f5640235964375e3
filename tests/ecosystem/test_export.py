"""SB3 models at our tables: exported as policy files, or read from their zips."""

import base64
import io
import json
import pickle
import zipfile

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

import card_envs
from card_envs.agents import _sb3_zip as sb3_zip
from card_envs.policy import Policy
from card_envs.sb3 import export, make_vec_env
from tests.ecosystem.helpers import DRAW, IDS, POKER, SET, command, refusal, spots


def new_model(env=POKER, algorithm=MaskablePPO, policy="MlpPolicy", **policy_kwargs):
    """With weights as large as trained ones: a new model's chances are all but equal."""
    env = make_vec_env(env, 2) if isinstance(env, str) else env
    batches = {} if algorithm in (A2C, DQN) else {"n_steps": 8, "batch_size": 8, "n_epochs": 1}
    model = algorithm(policy, env, policy_kwargs={"net_arch": [16, 8]} | policy_kwargs, seed=0, **batches)
    for weights in model.policy.parameters():
        torch.nn.init.normal_(weights, std=0.3)
    return model


def assert_plays_as(model, path, env_id, tolerance=1e-5, **options):
    observations, masks = spots(env_id, **options)
    masks = masks if isinstance(model, MaskablePPO) else np.ones_like(masks)
    masking = {"action_masks": masks} if isinstance(model, MaskablePPO) else {}
    normalizer = model.get_vec_normalize_env()
    seen = normalizer.normalize_obs(observations) if normalizer else observations
    agent = card_envs.make_agent(path, gym.make(env_id, **options), deterministic=True)
    chances = model.policy.get_distribution(torch.as_tensor(seen), **masking).distribution.probs.detach()
    np.testing.assert_allclose(agent.probabilities(observations, masks), chances, atol=tolerance)
    np.testing.assert_equal(agent(observations, masks), model.predict(seen, deterministic=True, **masking)[0])


@pytest.mark.parametrize(
    ("env_id", "settings"),
    [
        *((env_id, {}) for env_id in IDS),
        (POKER, {"activation_fn": torch.nn.ReLU, "net_arch": {"pi": [8, 16, 8], "vf": [4]}}),
        (POKER, {"net_arch": [], "share_features_extractor": False}),
        (POKER, {"algorithm": PPO, "activation_fn": torch.nn.ReLU}),
        (POKER, {"algorithm": A2C, "features_extractor_class": FlattenExtractor}),
    ],
)
def test_the_file_and_the_zip_choose_as_the_model_does(env_id, settings, tmp_path):
    model = new_model(env_id, **settings)
    export(model, tmp_path / "model.safetensors")
    model.save(tmp_path / "model.zip")
    for path in tmp_path.iterdir():
        assert_plays_as(model, path, env_id)
        assert card_envs.make_agent(path, env_id).sample == (env_id in (POKER, DRAW))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "model.safetensors"


@pytest.fixture
def archive(tmp_path):
    new_model().save(tmp_path / "model.zip")
    return tmp_path / "model.zip"


def test_vec_normalize_goes_into_the_file_but_not_into_a_zip(file, tmp_path):
    model = new_model(VecNormalize(make_vec_env(POKER, 8), clip_obs=3)).learn(64)
    export(model, file)
    assert_plays_as(model, file, POKER, tolerance=1e-4)

    model.save(tmp_path / "model.zip")
    with pytest.raises(ValueError, match="VecNormalize"):
        card_envs.make_agent(tmp_path / "model.zip", POKER)
    loaded = MaskablePPO.load(tmp_path / "model.zip")
    with pytest.raises(ValueError, match="pass that as normalizer"):
        export(loaded, file, POKER)
    export(loaded, tmp_path / "again.safetensors", POKER, normalizer=model.get_vec_normalize_env())
    assert_plays_as(model, tmp_path / "again.safetensors", POKER, tolerance=1e-4)


def test_normalizing_only_rewards_needs_no_scaling(file):
    export(new_model(VecNormalize(make_vec_env(POKER, 2), norm_obs=False)).learn(16), file)
    assert Policy.load(file).scaling is None


def test_the_game_and_its_options_come_from_the_env_or_the_caller(file, archive):
    export(new_model(gym.make(DRAW, advice=False)), file, sample=False)
    policy = Policy.load(file)
    assert (policy.env_id, policy.options, policy.sample) == (DRAW, {"advice": False}, False)
    export(new_model(gym.make(DRAW, advice=False)), file, POKER)
    assert (Policy.load(file).env_id, Policy.load(file).options) == (POKER, {"advice": False})

    loaded = MaskablePPO.load(archive)
    with pytest.raises(ValueError, match="name its game with env_id"):
        export(loaded, file)
    with pytest.raises(ValueError, match="inputs"):
        export(loaded, file, SET)
    export(loaded, file, "draw", advice=False)
    assert (Policy.load(file).env_id, Policy.load(file).options) == (DRAW, {"advice": False})


def test_a_game_option_that_changes_the_spaces_is_carried(file):
    model = new_model(make_vec_env(SET, 2, attributes=4))
    export(model, file)
    assert_plays_as(model, file, SET, attributes=4)


class Doubling(FlattenExtractor):
    def forward(self, observations):
        return 2 * observations


class Sharpened(MaskableActorCriticPolicy):
    def _get_action_dist_from_latent(self, latent):
        return super()._get_action_dist_from_latent(2 * latent)


def poisoned():
    model = new_model()
    model.policy.action_net.bias.data[3] = float("nan")
    return model


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (lambda: new_model(activation_fn=torch.nn.ELU), "Tanh or ReLU.*ELU"),
        (lambda: new_model(features_extractor_class=Doubling), "features extractor"),
        (lambda: new_model(policy=Sharpened), "Sharpened|stock MlpPolicy"),
        (lambda: new_model(algorithm=RecurrentPPO, policy="MlpLstmPolicy", lstm_hidden_size=4), "MlpPolicy of PPO"),
        (lambda: DQN("MlpPolicy", gym.make(POKER), buffer_size=1), "MlpPolicy of PPO"),
        (lambda: new_model(VecFrameStack(make_vec_env(POKER), 2)), "inputs|spaces"),
        (lambda: new_model(gym.wrappers.RescaleObservation(gym.make(POKER), np.float32(-1), 1)), "wrapper|spaces"),
        (lambda: new_model(gym.make("CartPole-v1"), PPO), "inputs|spaces"),
        (lambda: new_model(SET), "its environment is|spaces"),
        (poisoned, "NaN"),
    ],
)
def test_what_cannot_run_exactly_is_refused_in_one_line(build, reason, file, tmp_path):
    model = build()
    with pytest.raises(ValueError, match=f"^can't export this model: .*({reason}).*$"):
        export(model, file, POKER)
    assert not file.exists()
    model.save(tmp_path / "model.zip")
    with pytest.raises(ValueError, match=f"^can't use .* as an SB3 model: .*({reason}).*$"):
        card_envs.make_agent(tmp_path / "model.zip", POKER)


def replace(archive, name, content, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(archive) as old:
        members = {member: old.read(member) for member in old.namelist()}
    with zipfile.ZipFile(archive, "w", compression) as new:
        for member, data in (members | {name: content}).items():
            new.writestr(member, data)


def read(archive, name):
    with zipfile.ZipFile(archive) as opened:
        return opened.read(name)


def saved(value):
    torch.save(value, buffer := io.BytesIO())
    return buffer.getvalue()


class MakesMarker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_no_pickle_in_a_zip_is_run(archive, tmp_path):
    marker = tmp_path / "marker"
    trap = pickle.dumps(MakesMarker(marker))
    data = json.loads(read(archive, "data"))
    for entry in data.values():
        if isinstance(entry, dict) and ":serialized:" in entry:
            entry[":serialized:"] = base64.b64encode(trap).decode()
    replace(archive, "data", json.dumps(data))
    replace(archive, "pytorch_variables.pth", saved(MakesMarker(marker)))
    assert card_envs.evaluate(POKER, archive, episodes=8).episodes == 8

    replace(archive, "policy.pth", saved({"action_net.weight": MakesMarker(marker)}))
    with pytest.raises(ValueError, match=r"something other than tensors$"):
        card_envs.make_agent(archive, POKER)
    assert not marker.exists()
    pickle.loads(trap)
    assert marker.exists()  # so the trap was a working one


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("data", b"{", "damaged"),
        ("data", b"3", "damaged"),
        ("data", b"{}", "doesn't describe"),
        ("data", b" " * 2**21, "limit"),
        ("policy.pth", b"", "damaged"),
        ("policy.pth", saved([1]), "other than tensors"),
        ("policy.pth", saved({}), "plain MLP"),
        ("policy.pth", saved({"action_net.weight": torch.zeros(1).expand(2**15, 2**15)}), "limit"),
        ("policy.pth", saved({"action_net.weight": torch.zeros(1, dtype=torch.int8)}), "32-bit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_refused(name, content, reason, archive, monkeypatch):
    monkeypatch.setattr(sb3_zip, "MAX_POLICY_BYTES", 2**20)
    replace(archive, name, content)
    with pytest.raises(ValueError, match=f"^can't use .*{reason}.*$"):
        card_envs.make_agent(archive, POKER)


def test_commands_seat_a_zip_or_say_why_not(archive, capsys):
    status, output, _ = command(capsys, "eval", "draw", archive, "--opponents", archive, "--episodes", 8, "--json")
    assert (status, json.loads(output)["episodes"]) == (0, 8)
    assert "spaces are not those of CardEnvs/Set-v0" in refusal(capsys, "eval", "set", archive)
    replace(archive, "extra", b"", zipfile.ZIP_LZMA)
    assert "other than deflate" in refusal(capsys, "eval", "poker", archive)
    archive.write_bytes(archive.read_bytes()[:500])
    assert "cut off" in refusal(capsys, "eval", "poker", archive)
    archive.unlink()
    assert "no such file" in refusal(capsys, "eval", "poker", archive)
