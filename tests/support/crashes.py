"""Crashing a command at each of its writes in turn."""

import os
import shutil
import signal
from itertools import count

import pytest

from moodvane.storage import Folder
from moodvane.warehouse import writing


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def at_each_write(site, start, crash, *command):
    """Yields after each crash. Every try begins with a copy of the home `start`."""
    for step in count():
        shutil.rmtree(site.path)
        shutil.copytree(start, site.path)
        if not (child := os.fork()):
            steps = _crashing(step, crash)
            try:
                site(*command)
            finally:
                os._exit(next(steps) > step)
        if os.waitpid(child, 0)[1] == 0:  # the command has fewer writes than this
            assert step > 5
            return
        yield


def _crashing(step, crash):
    import torch

    torch.set_num_threads(1)
    steps, patch = count(), pytest.MonkeyPatch()

    def counted(function):
        return lambda *arguments, **options: crash() if next(steps) == step else function(*arguments, **options)

    patch.setattr(Folder, "write", counted(Folder.write))
    patch.setattr(writing, "insert", counted(writing.insert))
    return steps
