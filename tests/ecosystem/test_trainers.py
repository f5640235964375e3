"""Tianshou, TorchRL and Minari: the code of docs/integrations.md against the real libraries."""

from importlib.util import find_spec

import pytest

from tests.constants import ROOT
from tests.pages import CODE
from tests.programs import run

PAGE = (ROOT / "docs/integrations.md").read_text(encoding="utf-8")

# What must hold after each piece of code. Tianshou's and TorchRL's environments raise on an illegal move.
CHECKS = {
    "Tianshou": """
steps = buffer[buffer.sample_indices(0)]
assert len(steps) == 800 and steps.done.sum() > 100 and len(set(steps.act)) > 30
assert steps.obs.mask[range(800), steps.act].all()
assert dqn.optim._optim.state
""",
    "TorchRL": """
assert rollout["action_mask"].gather(1, rollout["action"][:, None]).all() and rollout["next", "done"].sum() > 30
from torchrl.envs import check_env_specs
plain = GymWrapper(gym.make("CardEnvs/Poker-v0")).auto_register_info_dict()
check_env_specs(plain)
assert plain.rollout(3)["action_mask"].shape[1:] == (39,)
""",
    "Minari": """
import numpy as np
loaded = minari.load_dataset("poker/advisor-v0")
again = loaded.recover_environment()
assert loaded.total_episodes == 20
for episode, about in zip(loaded, loaded.storage.get_episode_metadata(range(20))):
    seen, _ = again.reset(seed=int(about["seed"]))
    np.testing.assert_equal(seen, {key: rows[0] for key, rows in episode.observations.items()})
    assert [again.step(action)[1] for action in episode.actions] == episode.rewards.tolist()
""",
}


@pytest.mark.slow
@pytest.mark.parametrize("library", CHECKS)
def test_a_library_runs_as_the_page_shows(library, tmp_path):
    if not find_spec(library.lower()):
        pytest.skip("needs `make .venv/with-tianshou`")
    program = CODE.search(PAGE.partition(f"### {library}\n")[2])[3] + CHECKS[library] + "print('checked')"
    assert run("-c", program, cwd=tmp_path, PYTHONPATH=ROOT, MINARI_DATASETS_PATH=tmp_path).endswith("checked")
