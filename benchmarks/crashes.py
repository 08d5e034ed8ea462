"""Kill `run` at random moments, and fill its disk; each time a rerun must end with the totals of a clean run.

    python benchmarks/crashes.py DATA_FOLDER [--kills 50]

The full disk is a small tmpfs, so that part needs root on Linux.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import servers
from support.sites import Site


def phase(site: Site) -> str:
    """The stage that a stopped run had reached."""
    done = site.home.lake.names("state")
    return next((stage for stage in ("ingest", "score", "publish") if f"{stage}.json" not in done), "the end")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--kills", type=int, default=50)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pd.read_parquet(arguments.data / "bilibili_comments.parquet")[::4].to_csv(dump := folder / "dump.csv")
        clean, start = Site(folder / "clean"), time.perf_counter()
        clean.shell("run", dump, check=True)
        seconds, expected = time.perf_counter() - start, pytest.approx(clean.contents(), abs=1e-6)

        draw, phases = random.Random(0), Counter()
        while phases.total() < arguments.kills:
            site = Site(Path(tempfile.mkdtemp(dir=folder)))
            with servers.process(site.command("run", dump)) as running:
                time.sleep(draw.uniform(0, seconds))
                if running.poll() is not None:
                    continue
            phases[phase(site)] += 1
            site("run", dump)
            assert site.contents() == expected
        print(f"{phases.total()} kills, by stage {dict(phases)}: every rerun equals the clean run.")

        (disk := folder / "disk").mkdir()
        used = sum(file.stat().st_size for file in clean.path.rglob("*") if "models" in file.parts and file.is_file())
        for spare in (-1_000_000, 500_000, 1_600_000, 3_000_000):
            subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={used + spare}", "tmpfs", disk], check=True)
            try:
                result = (site := Site(disk)).shell("run", dump)
                assert result.returncode == 1
                assert "Traceback" not in result.stderr
                subprocess.run(["mount", "-o", "remount,size=500m", disk], check=True)
                site.shell("run", dump, check=True)
                assert site.contents() == expected
                print(f"Full disk, then a rerun equal to the clean run: {result.stderr.splitlines()[-1]}")
            finally:
                subprocess.run(["umount", disk], check=True)


if __name__ == "__main__":
    main()
