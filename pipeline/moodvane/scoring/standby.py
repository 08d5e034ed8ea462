"""A process that imports torch and Numba on a second core while a run ingests, and then does its scoring."""

import multiprocessing
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

from moodvane.cores import FORKING, WORKER_DIED, follow_parent
from moodvane.errors import MoodvaneError
from moodvane.home import Home
from moodvane.progress import Progress
from moodvane.scoring import stage
from moodvane.scoring.plan import Plan

Score = Callable[[Plan, str | None, Progress], int]


@contextmanager
def standing_by(home: Home) -> Iterator[Score]:
    """Gives the score stage, to be called at most once. It runs in this process if another would not be sooner."""
    if not FORKING or len(os.sched_getaffinity(0)) < 2 or home.settings.workers == 1 or "torch" in sys.modules:
        yield lambda plan, device, progress: stage.score(home, plan, None, device, progress)
        return
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=_serve, args=(home.path, theirs))
    process.start()
    try:
        theirs.close()
        yield partial(_ask, ours)
    finally:
        process.kill()
        process.join()


def _ask(pipe: Connection, plan: Plan, device: str | None, progress: Progress) -> int:
    if not plan.shards:
        return 0
    try:
        pipe.send((plan, device))
        while isinstance(message := pipe.recv(), tuple):
            progress(*message)
    except (EOFError, ConnectionError):
        raise MoodvaneError(WORKER_DIED) from None
    if isinstance(message, Exception):
        raise message
    return message


def _serve(path: Path, pipe: Connection) -> None:
    follow_parent()
    with suppress(Exception):  # the stage will meet the same fault, if it has work to do
        import_module("moodvane.scoring.pool")
        import_module("moodvane_models.kernels.lanes").get_ready()
        import_module("pandas")  # as Arrow would, on its first array
    plan, device = pipe.recv()
    try:
        # The home is opened anew, since a connection to object storage does not survive a fork.
        pipe.send(stage.score(Home(path), plan, None, device, lambda *step: pipe.send(step)))
    except Exception as error:
        error.add_note(traceback.format_exc())
        pipe.send(error)
