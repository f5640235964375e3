"""Gymnasium's and SB3's `check_env`, which ignore masks by design: a warning there would point at nobody's fault."""

import traceback

CHECKERS = ("gymnasium.utils.env_checker", "stable_baselines3.common.env_checker")


def is_being_checked() -> bool:
    return any(frame.f_globals.get("__name__") in CHECKERS for frame, _ in traceback.walk_stack(None))
