"""SB3 models at our tables: live, exported as policy files, or read from their zips."""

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
from stable_baselines3.common.vec_env import VecCheckNan, VecEnvWrapper, VecFrameStack, VecMonitor, VecNormalize

import card_envs
from card_envs.policy import Policy
from card_envs.sb3 import export, make_vec_env
from tests.commands import command, refusal
from tests.constants import DRAW, IDS, KUHN, LEDUC, POKER, SET
from tests.playing import spots
from tests.policies import randomise


def new_model(env=POKER, algorithm=MaskablePPO, policy="MlpPolicy", **policy_kwargs):
    env = make_vec_env(env, 2) if isinstance(env, str) else env
    batches = {} if algorithm is A2C else {"n_steps": 8, "batch_size": 8, "n_epochs": 1}
    model = algorithm(policy, env, policy_kwargs={"net_arch": [16, 8]} | policy_kwargs, seed=0, **batches)
    randomise(model.policy, 0.3)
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
        assert card_envs.make_agent(path, env_id).sample == (env_id in (POKER, DRAW, KUHN, LEDUC))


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


class Transformed(VecEnvWrapper):
    def __init__(self, venv, observation=np.copy, reward=np.copy, action=np.copy):
        super().__init__(venv)
        self.observation, self.reward, self.action, self.steps = observation, reward, action, [0]

    def reset(self):
        return self.venv.reset()

    def step_async(self, actions):
        self.venv.step_async(self.action(actions))

    def step_wait(self):
        self.steps[0] += 1
        observations, rewards, *rest = self.venv.step_wait()
        return self.observation(observations), self.reward(rewards), *rest


@pytest.mark.filterwarnings("ignore:a masked-out action")
@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: VecCheckNan(Transformed(env, observation=np.sqrt)),
        lambda env: Transformed(env, action=np.zeros_like),
        lambda env: VecNormalize(VecNormalize(env)),
        lambda env: type("Transformed", (VecNormalize,), {"normalize_obs": lambda self, seen: -seen})(env),
    ],
)
def test_a_vec_env_wrapper_that_changes_observations_or_actions_is_refused(wrap, file):
    with pytest.raises(ValueError, match=r"the wrapper (Transformed|VecNormalize) changes"):
        export(new_model(wrap(make_vec_env(POKER, 2))), file)


@pytest.mark.filterwarnings("ignore:The environment is already wrapped")
def test_other_vec_env_wrappers_are_accepted_and_left_alone(file, tmp_path):
    env = Transformed(VecMonitor(make_vec_env(POKER, 2), str(tmp_path / "log")), reward=np.sign)
    with (tmp_path / "steps").open("w") as env.log:
        export(model := new_model(env), file)
    assert env.steps == [0] and (tmp_path / "log.monitor.csv").read_text().count("\n") == 2
    assert_plays_as(model, file, POKER)
    env.close()


def test_a_plain_subclass_of_vec_normalize_goes_into_the_file(file):
    export(new_model(type("Own", (VecNormalize,), {})(make_vec_env(POKER, 2))), file)
    assert Policy.load(file).scaling is not None


def test_a_compiled_policy_is_exported_and_its_zip_is_read(file, tmp_path):
    plain, compiled = new_model(), new_model()
    compiled.policy = torch.compile(compiled.policy, backend="eager")
    export(compiled, file)
    compiled.save(tmp_path / "model.zip")
    for path in (file, tmp_path / "model.zip"):
        assert_plays_as(plain, path, POKER)


@pytest.mark.parametrize(
    "printing",
    [{}, {"floatmode": "fixed", "sign": "+"}, {"threshold": 5}, {"formatter": {"float_kind": "{:.2e}".format}}],
)
def test_a_zip_is_read_under_any_name_and_print_options(printing, tmp_path):
    with np.printoptions(**printing):
        (model := new_model()).save(tmp_path / "ppo_lr0.001")
    assert_plays_as(model, tmp_path / "ppo_lr0.001", POKER)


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
    monkeypatch.setattr("card_envs._util.tensor_files.MAX_POLICY_BYTES", 2**20)
    replace(archive, name, content)
    with pytest.raises(ValueError, match=f"^can't use .*{reason}.*$"):
        card_envs.make_agent(archive, POKER)


def test_commands_seat_a_zip_or_say_why_not(archive):
    status, output, _ = command("eval", "draw", archive, "--opponents", archive, "--episodes", 8, "--json")
    assert (status, json.loads(output)["episodes"]) == (0, 8)
    assert "spaces are not those of CardEnvs/Set-v0" in refusal("eval", "set", archive)
    replace(archive, "extra", b"", zipfile.ZIP_LZMA)
    assert "other than deflate" in refusal("eval", "poker", archive)
    archive.write_bytes(archive.read_bytes()[:500])
    assert "cut off" in refusal("eval", "poker", archive)
    archive.unlink()
    assert "no such file" in refusal("eval", "poker", archive)


def test_a_live_model_is_seated_as_it_is_or_the_error_names_the_way():
    model = MaskablePPO("MlpPolicy", make_vec_env(POKER, 2), seed=0)
    observations, masks = spots(POKER, steps=3)
    chosen = card_envs.make_agent(model, POKER, deterministic=True)(observations, masks)
    assert (chosen == model.predict(observations, action_masks=masks, deterministic=True)[0]).all()
    assert card_envs.evaluate(POKER, model, episodes=8).episodes == 8
    with pytest.raises(ValueError, match=r"agents/sb3_model\.py"):
        card_envs.evaluate(POKER, DQN("MlpPolicy", gym.make(POKER), buffer_size=1))


@pytest.mark.parametrize(("env_id", "options"), [(SET, {"attributes": 4}), (POKER, {"advice": False})])
def test_a_model_without_an_env_is_seated_for_the_options_of_its_table(env_id, options, tmp_path):
    (model := new_model(make_vec_env(env_id, 2, **options))).save(tmp_path / "model.zip")
    assert_plays_as(model, MaskablePPO.load(tmp_path / "model.zip"), env_id, **options)
