"""A slice is one day of one segment: the unit that is scored and published. This reads slices with their scores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from moodvane.lake.manifest import ROW_BITS, Manifest, Segment
from moodvane.lake.scores import ScoreFile, ScoreIndex
from moodvane.scoring.lineup import Lineup
from moodvane.storage import Folder

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Slice:
    segment: Segment
    day: str
    scores: ScoreFile | None

    @property
    def live(self) -> int:
        return self.segment.days[self.day][2]

    @property
    def row_ids(self) -> range:
        start, stop = self.segment.span(self.day, self.day)
        return range((self.segment.number << ROW_BITS) + start, (self.segment.number << ROW_BITS) + stop)


def all_slices(lake: Folder, manifest: Manifest) -> list[Slice]:
    """Also those whose comments have all been retired."""
    index = ScoreIndex(lake)
    return [
        Slice(segment, day, index.current(segment, day))
        for segment in manifest.segments.values()
        for day in segment.days
    ]


def read_slices(
    lake: Folder,
    slices: Iterable[Slice],
    comment_columns: Sequence[str] | None = None,
    score_columns: Sequence[str] | None = None,
) -> Iterator[tuple["pa.Table", Lineup]]:
    """The live comments of the scored ones among these slices, with their scores and `row_id`, file by file."""
    import numpy as np
    import pyarrow as pa

    from moodvane.lake import segments

    scored = sorted((each.segment.number, each.scores, each.day, each) for each in slices if each.scores and each.live)
    for _, of_segment in groupby(scored, lambda entry: entry[0]):
        entries = list(of_segment)
        segment = entries[0][3].segment
        comments, live = segments.read(lake, segment, comment_columns), segments.live(lake, segment)
        for file, of_file in groupby(entries, lambda entry: entry[1]):
            wanted = np.zeros_like(live)
            for _, _, day, _ in of_file:
                wanted[slice(*segment.span(day, day))] = True
            start, stop = segment.span(file.first, file.last)
            scores, lineup = file.read(lake, score_columns)
            columns = {name: comments[name][start:stop] for name in comments.column_names}
            columns |= {name: scores[name] for name in scores.column_names}
            columns["row_id"] = np.arange(start, stop) + (segment.number << ROW_BITS)
            table, mask = pa.table(columns), (wanted & live)[start:stop]
            yield (table if mask.all() else table.filter(mask)), lineup
