"""Score files. Each covers a run of days of one segment; for each day, the highest generation stands."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING

from moodvane.lake.manifest import Segment
from moodvane.scoring.lineup import Lineup
from moodvane.storage import Folder

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True, order=True)
class ScoreFile:
    """All of this is in the file's name, so one listing tells what is scored, and with what."""

    segment: str
    generation: str  # zero-padded
    first: str
    last: str
    tasks_digest: str
    versions_digest: str

    @classmethod
    def named(cls, name: str) -> "ScoreFile":
        return cls(*name.removesuffix(".parquet").split("_"))

    @property
    def name(self) -> str:
        return "_".join(astuple(self))

    @property
    def path(self) -> str:
        return f"scores/{self.name}.parquet"

    def write(self, lake: Folder, scores: "pa.Table", lineup: Lineup) -> None:
        from moodvane.lake import parquet

        parquet.write(lake, self.path, scores.replace_schema_metadata({"lineup": lineup.to_json()}))

    def read(self, lake: Folder, columns: Sequence[str] | None = None) -> tuple["pa.Table", Lineup]:
        """One row for each row of the segment's span from `first` to `last`."""
        from moodvane.lake import parquet

        scores = parquet.read(lake, self.path, columns)
        return scores, Lineup.from_json(scores.schema.metadata[b"lineup"])


class ScoreIndex:
    def __init__(self, lake: Folder) -> None:
        self._files: dict[str, list[ScoreFile]] = defaultdict(list)
        for name in reversed(lake.names("scores")):
            file = ScoreFile.named(name)
            self._files[file.segment].append(file)

    def current(self, segment: Segment, day: str) -> ScoreFile | None:
        return next((file for file in self._files[segment.name] if file.first <= day <= file.last), None)

    def next_generation(self, segment: Segment) -> str:
        files = self._files[segment.name]
        return f"{int(files[0].generation) + 1 if files else 1:06d}"
