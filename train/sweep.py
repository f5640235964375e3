"""`python -m train.sweep`: the same training from several seeds, here or on a Ray cluster."""

import contextlib
import statistics
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from card_envs import checks
from card_envs._util import extras
from card_envs._util.files import write_atomically
from card_envs.agents import make_opponents, module_of, specs_in
from card_envs.cli import arguments, output, running
from card_envs.cli.ray_option import RayAddress, RayCommand, notices_to_stderr
from card_envs.engine import rng
from card_envs.env import CardEnv
from card_envs.evaluation import Evaluation
from card_envs.evaluation import _cluster as cluster
from train import flags, settings
from train.folder import CHECKPOINT, LOCK, POLICY, check_free, claimed, holds_a_run, locked

app = running.new_app()

Files = dict[str, bytes]
"""Contents by their path below a folder."""


class Job(NamedTuple):
    settings: settings.Settings
    folder: Path
    resume: bool
    overwrite: bool
    files: Files | None
    """For a worker, which has none of our folders: the checkpoint and the opponents' files. None at home."""


@app.command(cls=RayCommand)
def sweep(
    game: arguments.GameName,
    seeds: Annotated[str, typer.Option(metavar="N,N,...", help="One run for each.")] = "0,1,2",
    out: flags.Out = None,
    steps: flags.Steps = None,
    opponents: flags.Opponents = None,
    resume: flags.Resume = False,
    overwrite: flags.Overwrite = False,
    ray: RayAddress = None,
    option: arguments.RuleOptions = None,
    overrides: flags.Overrides = None,
    as_json: arguments.AsJson = False,
) -> None:
    """Train once for each seed, into DIR/seed-N, and compare the policies."""
    asked, chosen = flags.training_settings(game, option, opponents, overrides, steps=steps)
    if "seed" in asked:
        raise ValueError("a sweep takes its seeds from --seeds")
    top = out or flags.RUNS / f"{chosen.game}-sweep"
    folders = {seed: top / f"seed-{seed}" for seed in _parse_seeds(seeds)}
    for folder in folders.values():
        check_free(folder, resume, overwrite)
    if begun := [folder for folder in folders.values() if resume and holds_a_run(folder)]:
        chosen = _shared_settings(begun, asked)
    if chosen.opponents != settings.SELF:  # a bad spec fails here, and a good one's code is imported
        make_opponents(chosen.opponents, CardEnv(chosen.game, **chosen.options))

    named = specs_in(chosen.opponents or [])
    jobs = []
    for seed, folder in folders.items():
        files = _opponents_files(named) if ray is not None else None
        if files is not None and folder in begun:
            files[f"{folder.name}/{CHECKPOINT}"] = (folder / CHECKPOINT).read_bytes()
        jobs.append(Job(chosen.changed({"seed": seed}), folder, folder in begun, overwrite, files))
    top.mkdir(parents=True, exist_ok=True)

    results, stdout = [], sys.stdout
    modules = ["train", *map(module_of, named)]
    with contextlib.ExitStack() as held, notices_to_stderr(ray):
        held.enter_context(locked(top / LOCK, top))
        for job in jobs if ray is not None else []:  # at home, each run claims its own folder
            held.enter_context(claimed(job.folder, job.resume, overwrite))
        for folder in folders.values() if overwrite else []:  # so that --resume can't take up an old seed's run
            with claimed(folder, overwrite=True) if ray is None else contextlib.nullcontext():
                (folder / POLICY).unlink(missing_ok=True)
        finished = held.enter_context(cluster.results_of(_work, jobs, ray, modules))
        for job, (result, files) in zip(jobs, finished, strict=True):
            _write(job.folder, files)
            results.append({"seed": job.settings.seed, "policy": str(job.folder / POLICY), **asdict(result)})
            if not as_json:
                print(f"{job.folder / POLICY}: {result}", file=stdout, flush=True)
    means = [result["mean"] for result in results]
    if as_json:
        output.print_json({"mean": statistics.fmean(means), "runs": results})
    elif len(means) > 1:
        print(f"mean {statistics.fmean(means):+.3f}, standard deviation {statistics.stdev(means):.3f} between seeds")


def _parse_seeds(text: str) -> list[int]:
    seeds = arguments.parse_value(checks.text("seeds", text) + ",")
    if not seeds or len(set(seeds)) < len(seeds):
        raise ValueError(f"seeds must be different whole numbers, as in 0,1,2, not {checks.brief(text)}")
    return [checks.whole("each seed", seed, 0, rng.MAX_SEED) for seed in seeds]


def _shared_settings(begun: list[Path], asked: dict[str, Any]) -> settings.Settings:
    """Those of the runs to resume. The other seeds take them too, or the comparison would mean nothing."""
    with extras.needs("train"):
        from train import checkpoint, run
    saved = [checkpoint.load(folder / CHECKPOINT).settings for folder in begun]
    longest = max(saved, key=lambda one: one.steps)
    for name, value in vars(longest).items():
        if name not in ("seed", "steps") and any(getattr(one, name) != value for one in saved):
            raise ValueError(f"the runs in {begun[0].parent} differ in {name}, so they can't resume as one sweep")
    return run.resumed_settings(longest, asked)


def _opponents_files(specs: list[str]) -> Files:
    """Those below the working folder. Any other path must be valid on the workers too."""
    paths = [Path(spec) for spec in specs]
    return {
        str(path): path.read_bytes() for path in paths if path.is_file() and not {"..", path.anchor} & {*path.parts}
    }


def _work(job: Job) -> tuple[Evaluation, Files]:
    if job.files is None:
        return _train(job, job.folder), {}
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        _write(Path(), job.files)
        folder = Path(job.folder.name)
        result = _train(job, folder)
        made = [file for file in folder.rglob("*") if file.is_file() and file.name != LOCK]
        return result, {str(file.relative_to(folder)): file.read_bytes() for file in made}


def _train(job: Job, folder: Path) -> Evaluation:
    with extras.needs("train"):
        from train import run
    trainer = run.resume(folder, vars(job.settings)) if job.resume else run.start(folder, job.settings, job.overwrite)
    return trainer.measure(job.settings.episodes)


def _write(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content)


if __name__ == "__main__":
    running.run(app, "python -m train.sweep")
