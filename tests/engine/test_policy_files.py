"""Policy files: what is written is read back, released files stay readable, and bad ones are refused in one line."""

import json
import math
import os
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

import card_envs
from card_envs._util.limits import MAX_POLICY_BYTES
from card_envs._util.tensor_files import read_tensor_file
from card_envs.policy import HEADER_KEY, Layer, Policy, Scaling
from tests.constants import FIXTURES, POKER
from tests.policies import choices_of, encoded_policy, random_policy
from tests.strategies import json_values

FORMAT_1 = FIXTURES / "policy-format-1.safetensors"


def test_a_file_of_format_1_chooses_as_it_always_did():
    assert choices_of(FORMAT_1) == json.loads((FIXTURES / "policy-format-1.choices.json").read_text())


def test_a_file_of_format_2_chooses_as_it_always_did(with_encoder):
    choices = choices_of(FIXTURES / "policy-format-2.safetensors")
    assert choices == json.loads((FIXTURES / "policy-format-2.choices.json").read_text())


def test_only_a_policy_with_an_encoder_is_written_as_format_2(tmp_path):
    for number, policy in enumerate([random_policy(), encoded_policy()], 1):
        policy.save(tmp_path / "policy.safetensors")
        assert read_tensor_file(tmp_path / "policy.safetensors", HEADER_KEY, 2)[0]["format"] == number


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"sample": 1}, "valid sample"),
        ({"settings": {"when": {1}}}, "JSON"),
        ({"layers": [Layer(np.full((39, 180), 1e300), np.zeros(39))]}, "infinite"),
        ({"layers": [Layer(np.zeros((39, 8000), "f4"), np.zeros(39))]}, "larger than the limit"),
    ],
)
def test_what_could_not_be_read_back_is_not_written(tmp_path, monkeypatch, changes, problem):
    monkeypatch.setattr("card_envs._util.tensor_files.MAX_POLICY_BYTES", 2**20)
    with pytest.raises(ValueError, match=problem):
        replace(random_policy(), **changes).save(tmp_path / "policy.safetensors")
    assert not list(tmp_path.iterdir())


def test_a_policy_prints_as_one_line():
    assert repr(random_policy()) == f"<Policy for {POKER}: shape=[180, 8, 39], activation='tanh', sample=True>"


@pytest.mark.parametrize("half", [False, True])
def test_a_saved_policy_is_read_back(tmp_path, half):
    inputs = random_policy().shape[0]
    scaling = Scaling(*(np.full(inputs, value, np.float32) for value in (0.25, 0.5, 1)))
    saved = random_policy(activation="relu", restriction="sound", scaling=scaling, settings={"note": "Zoë [b]"})
    saved.save(tmp_path / "policy.safetensors", half=half)
    loaded = Policy.load(tmp_path / "policy.safetensors")
    assert (loaded.env_id, loaded.restriction, loaded.settings) == (POKER, "sound", {"note": "Zoë [b]"})
    observations = np.random.default_rng(0).random((5, inputs), np.float32)
    (first, first_bias), (last, last_bias) = saved.layers
    expected = np.maximum(np.clip(2 * observations - 0.5, -1, 1) @ first.T + first_bias, 0) @ last.T + last_bias
    assert loaded.logits(observations) == pytest.approx(expected, abs=0.02 if half else 1e-4)


def reason_against(path):
    with pytest.raises(ValueError) as error:
        gym.make(POKER, opponents=str(path))
    assert str(error.value).isprintable() and path.name in str(error.value)
    return str(error.value)


def rewritten(path, header=(), tensors=()):
    old_header, old_tensors = read_tensor_file(FORMAT_1, HEADER_KEY, 1)
    metadata = {HEADER_KEY: json.dumps(old_header | dict(header))}
    path.write_bytes(safetensors.numpy.save(old_tensors | dict(tensors), metadata))
    return path


@pytest.mark.parametrize("length", [0, 4, 8, 100, -1000, -1])
def test_a_cut_off_file_is_refused(tmp_path, length):
    (tmp_path / "cut.safetensors").write_bytes(FORMAT_1.read_bytes()[:length])
    assert "cut off" in reason_against(tmp_path / "cut.safetensors")


def test_a_policy_for_another_game_is_refused(tmp_path):
    random_policy("set").save(tmp_path / "set.safetensors")
    assert "a policy for 'CardEnvs/Set-v0', not for CardEnvs/Poker-v0" in reason_against(tmp_path / "set.safetensors")


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"header": {"format": 3}}, "upgrade card-envs"),
        ({"header": {"activation": "gelu"}}, "'relu' or 'tanh'"),
        ({"header": {"restriction": "daring"}}, "doesn't know"),
        ({"header": {"encoder": "daring"}}, "encoder 'daring'"),
        (
            {"tensors": {"layers.1.weight": np.ones((2, 39, 8), "f4"), "layers.1.bias": np.ones((2, 39), "f4")}},
            "slices",
        ),
        ({"header": {"options": {"advice": 3}}}, "True or False"),
        ({"header": {"observation_version": "poker-2"}}, "'poker-2'"),
        ({"tensors": {"layers.1.bias": np.full(39, np.nan, np.float32)}}, "NaN"),
        ({"tensors": {"layers.1.bias": np.full(39, -np.inf, np.float16)}}, "infinite"),
        ({"tensors": {"layers.1.bias": np.zeros(38, np.float32)}}, "doesn't fit"),
        ({"tensors": {"layers.1.bias": np.zeros(39, np.int64)}}, "floats"),
        ({"tensors": {"spare": np.zeros(1, np.float32)}}, "don't match"),
    ],
)
def test_what_is_wrong_with_a_file_is_named(tmp_path, changes, problem):
    assert problem in reason_against(rewritten(tmp_path / "bad.safetensors", **changes))


def test_other_things_at_the_path_are_refused(tmp_path):
    assert "no such file" in reason_against(tmp_path / "missing.safetensors")
    assert "not a file" in reason_against(tmp_path)
    safetensors.numpy.save_file({"weight": np.zeros(1)}, tmp_path / "foreign.safetensors")
    assert "no card_envs.policy header" in reason_against(tmp_path / "foreign.safetensors")
    (tmp_path / "huge.safetensors").touch()
    os.truncate(tmp_path / "huge.safetensors", MAX_POLICY_BYTES + 1)  # sparse, so it takes no room
    assert "limit of 256 MB" in reason_against(tmp_path / "huge.safetensors")


def test_weights_that_overflow_never_become_a_move():
    policy = random_policy(activation="relu")
    huge = replace(policy, layers=[Layer(np.full_like(weight, 1e30), bias) for weight, bias in policy.layers])
    with pytest.raises(ValueError, match="NaN or infinite"):
        card_envs.evaluate(POKER, huge, episodes=4)


def test_weights_too_large_for_16_bits_do_not_replace_a_good_file(tmp_path):
    policy = random_policy()
    policy.save(path := tmp_path / "policy.safetensors")
    large = replace(policy, layers=[Layer(weight * 1e6, bias) for weight, bias in policy.layers])
    with pytest.raises(ValueError, match="16 bits"):
        large.save(path, half=True)
    assert Policy.load(path).shape == policy.shape


def plays_or_is_refused(path):
    try:
        result = card_envs.evaluate(POKER, path, episodes=4, seed=0, on_illegal="raise")
    except ValueError as error:
        assert str(error).isprintable() and (path.name in str(error) or "NaN or infinite" in str(error))
    else:
        assert math.isfinite(result.mean)


JSON = json_values("advice", "players", "")
HEADER_KEYS = ["format", "env_id", "observation_version", "shape", "activation", "sample", "options", "restriction"]
HEADER_KEYS += ["encoder"]
TENSOR_NAMES = [f"layers.{layer}.{part}" for layer in range(3) for part in Layer._fields] + ["scaling.mean"]
TENSORS = st.builds(np.ones, st.lists(st.sampled_from([0, 1, 8, 39]), max_size=3), st.sampled_from(["f2", "f4", "f8"]))


@given(
    header=st.dictionaries(st.sampled_from(HEADER_KEYS), JSON, max_size=1),
    tensors=st.dictionaries(st.sampled_from(TENSOR_NAMES), TENSORS, max_size=1),
)
def test_fuzzed_contents(tmp_path_factory, header, tensors):
    plays_or_is_refused(rewritten(tmp_path_factory.getbasetemp() / "fuzzed.safetensors", header, tensors))


@settings(max_examples=200)
@given(changes=st.dictionaries(st.integers(0, 700), st.sampled_from(b'\0\n\xff"0189,:[]{}BFI'), min_size=1, max_size=2))
def test_fuzzed_bytes(tmp_path_factory, changes):
    content = bytearray(FORMAT_1.read_bytes())
    for place, byte in changes.items():
        content[place] = byte
    path = tmp_path_factory.getbasetemp() / "fuzzed.safetensors"
    path.write_bytes(content)
    plays_or_is_refused(path)
