"""What is out of date, as shards of even size. A plan fixes the line-up, so that every shard uses the same models."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass

import xxhash

from moodvane.errors import MoodvaneError
from moodvane.home import Home
from moodvane.lake.manifest import Manifest, Segment
from moodvane.lake.scores import ScoreFile, ScoreIndex
from moodvane.scoring.lineup import Lineup
from moodvane.scoring.store import ModelStore
from moodvane.storage import Folder

SHARD_COMMENTS = 200_000
MOST_SHARDS = 256  # well under Airflow's limit of 1,024 mapped tasks


@dataclass(frozen=True)
class Plan:
    lineup: Lineup
    shards: list[list[ScoreFile]]  # the files that each shard is to write
    days: list[str]
    comments: int

    def save(self, lake: Folder) -> str:
        """Store the plan for workers to find; returns its name."""
        shards = [[file.name for file in shard] for shard in self.shards]
        stored = {"lineup": self.lineup.to_json(), "shards": shards, "days": self.days, "comments": self.comments}
        name = xxhash.xxh3_64_hexdigest(repr(stored).encode())
        if shards:
            lake.write_json(f"plans/{name}.json", stored)
        return name

    @classmethod
    def load(cls, lake: Folder, name: str) -> "Plan":
        stored = lake.read_json(f"plans/{name}.json") if name.isalnum() else None
        if stored is None:
            raise MoodvaneError(f"{lake.location}: has no plan {name}. `moodvane plan` makes one.")
        shards = [[ScoreFile.named(file) for file in shard] for shard in stored["shards"]]
        return cls(Lineup.from_json(stored["lineup"]), shards, stored["days"], stored["comments"])


def make_plan(
    home: Home,
    first: str | None = None,
    last: str | None = None,
    rescore: bool = False,
    shard_comments: int = SHARD_COMMENTS,
) -> Plan:
    """Plan the unscored comments of these days; with `rescore`, also those scored by other versions."""
    lineup, index = ModelStore(home).lineup(), ScoreIndex(home.lake)
    digests = tasks, versions = lineup.tasks_digest, lineup.versions_digest

    def is_pending(segment: Segment, day: str) -> bool:
        file = index.current(segment, day)
        return file is None or file.tasks_digest != tasks or (rescore and file.versions_digest != versions)

    pending = [
        (segment, [day for day in segment.live_days(first, last) if is_pending(segment, day)])
        for segment in Manifest.load(home.lake).segments.values()
    ]
    comments = sum(segment.days[day][1] for segment, days in pending for day in days)
    count = min(math.ceil(comments / shard_comments), MOST_SHARDS)
    jobs = [
        (rows, ScoreFile(segment.name, index.next_generation(segment), start, end, *digests))
        for segment, days in pending
        # Pieces of a quarter shard can be dealt out evenly.
        for start, end, rows in _runs(segment, days, comments // (4 * count) if count > 1 else comments)
    ]
    return Plan(lineup, _deal(jobs, count), sorted({day for _, days in pending for day in days}), comments)


def _runs(segment: Segment, days: list[str], most: int) -> Iterator[tuple[str, str, int]]:
    """Days that lie side by side in the segment, as (first, last, rows), up to `most` rows unless one day has more."""
    run: list[str] = []
    start = stop = 0
    for day in days:
        begins, rows, _ = segment.days[day]
        if run and (begins != stop or begins + rows - start > most):
            yield run[0], run[-1], stop - start
            run = []
        start, stop = start if run else begins, begins + rows
        run.append(day)
    if run:
        yield run[0], run[-1], stop - start


def _deal(jobs: list[tuple[int, ScoreFile]], count: int) -> list[list[ScoreFile]]:
    """Each job, largest first, to the shard that has least so far."""
    shards: list[list[ScoreFile]] = [[] for _ in range(min(count, len(jobs)))]
    loads = [(0, number) for number in range(len(shards))]
    for rows, file in sorted(jobs, reverse=True):
        load, number = loads[0]
        shards[number].append(file)
        heapq.heapreplace(loads, (load + rows, number))
    return [sorted(shard) for shard in shards]
