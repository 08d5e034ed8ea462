"""`run` as a user starts it, with its scoring in a second process."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.sites import comments

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs Linux and two cores"
)


def started(site):
    """The command, and the id of its scoring process."""
    run = subprocess.Popen(site.command("run", site.write("a.csv", comments(50))), stderr=subprocess.PIPE, text=True)
    while not (children := Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text()):
        assert run.poll() is None
        time.sleep(0.01)
    return run, int(children)


def test_it_gives_what_one_process_gives_and_shows_its_progress(new_site):
    apart, together = new_site(), new_site()
    dump = apart.write("a.csv", comments(60, days=3))
    assert "Scoring: 0 of 60" in apart.shell("run", dump, check=True).stderr
    together("run", dump)
    assert apart.contents() == pytest.approx(together.contents(), abs=1e-5)


def test_its_fault_is_told_in_one_line_and_recorded(site):
    without_gpu = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    result = site.shell("run", site.write("a.csv", comments(5)), "--device", "cuda", env=without_gpu)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("error: --device cuda: torch finds no GPU")
    assert "Traceback" not in result.stderr
    assert "no GPU" in site.home.lake.read_json("state/score.json")["failures"][0]


def test_its_death_is_told_and_a_rerun_finishes(site):
    run, scorer = started(site)
    os.kill(scorer, signal.SIGKILL)
    assert "A scoring process died" in run.communicate()[1]
    assert site("run")["caught_up"] == 50


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_it_ends_with_the_command(site, how):
    run, scorer = started(site)
    time.sleep(0.1)  # Python drops an interrupt that comes in the middle of a fork
    run.send_signal(how)
    run.communicate(timeout=60)  # a scoring process that lived on would hold the pipe open
    assert not any(Path(f"/proc/{scorer}").glob("fd/2"))
