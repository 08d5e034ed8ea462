"""A run that is killed, or finds the disk full, ends as a clean one after a rerun.

The crash comes at a chosen write, so that every step is hit; benchmarks/crashes.py kills at random moments.
"""

import errno
import shutil

import pytest
from support.crashes import at_each_write, kill
from support.sites import comments

from moodvane.lake import staging


def full_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


FAULTS = {"kill": kill, "full disk": full_disk}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_rerun_ends_as_a_clean_run(new_site, monkeypatch, fault):
    monkeypatch.setattr(staging, "SEGMENT_ROWS", 40)
    clean, site = new_site(), new_site()
    table = comments(60, days=3)
    dumps = clean.write("a.csv", table[:40]), clean.write("b.csv", [(*row[:2], row[2] + "!") for row in table[30:]])
    clean("run", dumps[0])
    before = clean.contents()
    shutil.copytree(clean.path, start := clean.folder / "start")
    clean("run", *dumps)
    after = pytest.approx(clean.contents(), abs=1e-6)
    for _ in at_each_write(site, start, FAULTS[fault], "run", *dumps):
        assert site.contents() in (before, after)
        site("run", *dumps)
        assert site.contents() == after
