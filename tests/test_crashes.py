"""A run that is killed, or finds the disk full, ends as a clean one after a rerun.

The crash comes at a chosen write, so that every step is hit; benchmarks/crashes.py kills at random moments.
"""

import errno
import os
import shutil
import signal
from itertools import count

import pytest
from support.sites import comments

from moodvane.lake import staging
from moodvane.storage import Folder
from moodvane.warehouse import writing


def crashing(patch, step, crash):
    steps = count()

    def counted(function):
        return lambda *arguments, **options: crash() if next(steps) == step else function(*arguments, **options)

    patch.setattr(Folder, "write", counted(Folder.write))
    patch.setattr(writing, "insert", counted(writing.insert))
    return steps


def full_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


FAULTS = {"kill": lambda: os.kill(os.getpid(), signal.SIGKILL), "full disk": full_disk}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_rerun_ends_as_a_clean_run(new_site, monkeypatch, fault):
    import torch

    monkeypatch.setattr(staging, "SEGMENT_ROWS", 40)
    clean, site = new_site(), new_site()
    table = comments(60, days=3)
    dumps = clean.write("a.csv", table[:40]), clean.write("b.csv", [(*row[:2], row[2] + "!") for row in table[30:]])
    clean("run", dumps[0])
    before = clean.contents()
    shutil.copytree(clean.path, start := clean.folder / "start")
    clean("run", *dumps)
    after = pytest.approx(clean.contents(), abs=1e-6)
    for step in count():
        shutil.rmtree(site.path)
        shutil.copytree(start, site.path)
        if not (child := os.fork()):
            torch.set_num_threads(1)
            steps = crashing(monkeypatch, step, FAULTS[fault])
            try:
                site("run", *dumps)
            finally:
                os._exit(next(steps) > step)
        if os.waitpid(child, 0)[1] == 0:  # the run has fewer writes than this
            break
        assert site.contents() in (before, after)
        site("run", *dumps)
        assert site.contents() == after
    assert step > 10
