"""The loop of every training command: learn, save now and then, and stop in good order."""

import sys
from typing import Protocol

from card_envs.cli import output
from train.interrupts import deferred_interrupt


class Job(Protocol):
    title: str
    total: float

    @property
    def done(self) -> float:
        """Out of `total`."""

    @property
    def done_in_words(self) -> str: ...

    def learn(self) -> bool:
        """A little. Returns whether a checkpoint is due."""

    def save(self, has_learned: bool) -> None:
        """It hasn't if the run was finished before this process began."""


def finish(job: Job) -> None:
    """Or save and raise KeyboardInterrupt."""
    if job.done >= job.total:  # finished, but perhaps killed between its files
        job.save(False)
    with deferred_interrupt() as interrupted, output.progress_bar(job.title, job.total) as progress:
        while job.done < job.total and not interrupted.is_set():
            is_due = job.learn()
            progress(job.done)
            if is_due or job.done >= job.total or interrupted.is_set():
                job.save(True)
    if job.done < job.total:
        if job.done:
            print(f"Stopped after {job.done_in_words}. Continue with --resume.", file=sys.stderr)
        raise KeyboardInterrupt
