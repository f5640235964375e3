"""Training's settings: what is accepted, and what is refused."""

import pytest

from tests.training.trainers import tiny
from train import run, settings
from train.schedules import annealed
from train.trainer import Trainer


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"speed": 1}, "the valid ones are"),
        ({"steps": 0}, "steps must be"),
        ({"entropy": [1, 2, 3]}, "one number, or two"),
        ({"hidden": "wide"}, "hidden size"),
        ({"restriction": "odd"}, "restriction must be"),
        ({"restriction": None, "view": "poker"}, "needs a restriction"),
        ({"network": "lines"}, "is for SET"),
        ({"view": "set"}, "is for SET"),
        ({"supervised": True}, "is for SET"),
        ({"options": {"stacks": 1, "ante": 1}}, "never has a choice"),
    ],
)
def test_bad_settings_are_refused_by_name(tmp_path, changes, complaint):
    with pytest.raises(ValueError, match=complaint):
        run.start(tmp_path, tiny("advisor", **changes))


@pytest.mark.parametrize("none", ["none", None])
def test_poker_trains_without_a_restriction(none):
    for chosen in (tiny(restriction=none), settings.Settings("draw", restriction=none, envs=32)):
        trainer = Trainer(chosen)
        trainer.learn_rollout()
        assert trainer.policy().restriction is None


def test_self_play_refuses_scaled_penalties():
    with pytest.raises(ValueError, match="penalty_scale is not for self-play"):
        Trainer(settings.for_game("draw", {}, "self", {"penalty_scale": 2}))


def test_a_schedule_may_start_or_end_at_zero():
    assert [annealed(span, 0.5) for span in ([4, 1], [4, 0], [0, 4], [3])] == pytest.approx([2, 2, 2, 3])


def test_a_mix_of_another_games_tables_is_refused():
    with pytest.raises(ValueError, match="are for poker"):
        Trainer(settings.for_game("27", {}, None, {"tables": "poker"}))
