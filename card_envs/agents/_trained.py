"""The policies that ship with the package. The first generation lies in PRETRAINED, and later ones in its folders."""

import warnings
from collections.abc import Iterator
from pathlib import Path

from card_envs import checks, games
from card_envs.engine.ruleset import Ruleset
from card_envs.policy import Policy

PRETRAINED = Path(__file__).parents[1] / "pretrained"


def trained_policy(spec: str, ruleset: Ruleset) -> Policy:
    """The policy for `trained:N`, or for `trained` the newest that fits the game."""
    files = dict(_files(ruleset))
    if spec != "trained" and spec not in files:
        others = f"; use {' or '.join(['trained', *files])}" if files else ""
        raise ValueError(f"there is no {checks.brief(spec)} for {ruleset.env_id} with these options{others}")
    misfit = ValueError(f"no policy ships for {ruleset.env_id}")
    for path in files.values() if spec == "trained" else [files[spec]]:
        policy = Policy.load(path)
        try:
            policy.check_fits(ruleset)
        except ValueError as error:
            misfit = error
        else:
            return policy
    raise ValueError(f"can't seat {spec!r}: {misfit}")


def warn_if_made_for_others(spec: str, made_for: Ruleset, table: Ruleset) -> None:
    """`spec` may stand for one file at the table that its agent was made for, and for another at this one."""
    files = [[path for name, path in _files(ruleset) if spec in (name, "trained")] for ruleset in (made_for, table)]
    own, right = (next(iter(paths), None) for paths in files)
    if right and own != right:
        warnings.warn(
            f"this {spec!r} was made for other rules, and plays {own and own.name} where {right.name} fits: "
            f"seat the spec {spec!r} itself, or give make_agent the environment in which it is to play",
            stacklevel=1,
        )


def has_trained(ruleset: Ruleset) -> bool:
    """Whether `trained` can sit down at a table with these options."""
    try:
        trained_policy("trained", ruleset)
    except ValueError:
        return False
    return True


def best_spec(ruleset: Ruleset) -> str:
    """`trained`, or the game's baseline where no policy fits."""
    return "trained" if has_trained(ruleset) else ruleset.baseline


def _files(ruleset: Ruleset) -> Iterator[tuple[str, Path]]:
    """Each generation's spec and file, the newest first."""
    name = games.find(ruleset.env_id).name
    later = sorted((int(path.name) for path in PRETRAINED.iterdir() if path.name.isdecimal()), reverse=True)
    paths = [PRETRAINED / f"{generation}/{name}{ruleset.trained_suffix}.safetensors" for generation in later]
    for place, generation in enumerate(later):  # one that has no file of its own reads its predecessor's
        if path := next(filter(Path.is_file, paths[place:]), None):
            yield f"trained:{generation}", path
    if (path := PRETRAINED / f"{name}.safetensors").is_file():
        yield "trained:1", path
