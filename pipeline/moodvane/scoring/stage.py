"""The score stage: carry out a plan, or one shard of it. Each file is stored as it is done, so a rerun resumes."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from moodvane.errors import MoodvaneError
from moodvane.home import Home
from moodvane.lake.manifest import Manifest
from moodvane.progress import Progress, silent
from moodvane.scoring.plan import Plan
from moodvane.scoring.store import ModelStore


def score(
    home: Home, plan: Plan, shard: int | None = None, device: str | None = None, progress: Progress = silent
) -> int:
    """Returns how many comments were worked through."""
    if shard is not None and not 0 <= shard < len(plan.shards):
        raise MoodvaneError(f"--shard {shard}: the plan has {len(plan.shards)} shards, numbered from 0.")
    written = set(home.lake.names("scores"))
    shards = plan.shards if shard is None else [plan.shards[shard]]
    files = sorted(file for each in shards for file in each if f"{file.name}.parquet" not in written)
    if not files:
        return 0

    from moodvane.lake import segments
    from moodvane.scoring.pool import score_columns
    from moodvane.scoring.scorer import Scorer

    by_name = {segment.name: segment for segment in Manifest.load(home.lake).segments.values()}
    spans = [by_name[file.segment].span(file.first, file.last) for file in files]
    done, total = 0, sum(stop - start for start, stop in spans)

    def texts() -> Iterator[Any]:
        texts_of = lru_cache(1)(lambda name: segments.read(home.lake, by_name[name], ["text"])["text"])
        return (texts_of(file.segment)[start:stop] for file, (start, stop) in zip(files, spans, strict=True))

    def advance(count: int) -> None:
        nonlocal done
        done += count
        progress("Scoring", done, total)

    advance(0)
    scorer = Scorer(plan.lineup, ModelStore(home).folders(plan.lineup))
    results = score_columns(scorer, texts(), device or home.settings.device, home.settings.workers, advance)
    for file, scores in zip(files, results, strict=True):
        file.write(home.lake, scores, plan.lineup)
    return total
