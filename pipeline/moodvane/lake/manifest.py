"""The lake's table of contents. Files in the lake never change, and count only once a manifest names them."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from moodvane.errors import MoodvaneError
from moodvane.storage import Folder

FORMAT_VERSION = 1
ROW_BITS = 20  # a comment's row id is its segment's number, then this many bits of its place in the segment
_KEPT_MANIFESTS = 20


class Conflict(Exception):
    """Another machine wrote a manifest first."""


@dataclass
class Segment:
    """One Parquet file of comments, sorted by day."""

    number: int
    name: str
    days: dict[str, list[int]]  # day -> [first row, rows, rows still live]
    retired: str | None = None  # the file that lists rows replaced by later ones

    def span(self, first: str, last: str) -> tuple[int, int]:
        """The rows of the days from `first` to `last`, both of which it holds, as start and stop."""
        return self.days[first][0], self.days[last][0] + self.days[last][1]

    def live_days(self, first: str | None = None, last: str | None = None) -> Iterator[str]:
        return (day for day, (_, _, live) in self.days.items() if live and (first or day) <= day <= (last or day))


@dataclass
class Reading:
    """One dump as it was ingested."""

    name: str  # of its files under keys/ and rejects/
    size: int
    digest: str
    options: dict[str, str]
    rows: int = 0
    rejected: int = 0
    segments: list[int] = field(default_factory=list)
    key_files: int = 0

    def keys_path(self, part: int) -> str:
        return f"keys/{self.name}-{part}.parquet"

    @property
    def rejects_path(self) -> str:
        return f"rejects/{self.name}.csv"


@dataclass
class Manifest:
    timezone: str
    lake_id: str = field(default_factory=lambda: secrets.token_hex(8))
    revision: int = 0
    segments: dict[int, Segment] = field(default_factory=dict)
    readings: dict[str, Reading] = field(default_factory=dict)
    files: dict[str, tuple[str, int, float]] = field(default_factory=dict)  # location -> reading, size, time of change

    @classmethod
    def load(cls, lake: Folder) -> "Manifest":
        """The newest manifest, or an empty one for a new lake."""
        while names := lake.names("manifest"):
            if (stored := lake.read_json(f"manifest/{names[-1]}")) is not None:
                return cls._parse(stored, lake)
        return cls("UTC")

    @classmethod
    def _parse(cls, stored: dict[str, Any], lake: Folder) -> "Manifest":
        if (found := stored.pop("format_version")) > FORMAT_VERSION:
            raise MoodvaneError(f"{lake.location}: the lake has the newer format {found}. Upgrade Moodvane.")
        stored["segments"] = {segment["number"]: Segment(**segment) for segment in stored["segments"]}
        stored["readings"] = {reading["name"]: Reading(**reading) for reading in stored["readings"]}
        stored["files"] = {location: tuple(known) for location, known in stored["files"].items()}
        return cls(**stored)

    def save(self, lake: Folder) -> None:
        """Commit, as the next revision. Raises Conflict if that revision is taken."""
        names = lake.names("manifest")
        if names and int(names[-1].removesuffix(".json")) != self.revision:
            raise Conflict
        self.revision += 1
        stored = vars(self) | {
            "format_version": FORMAT_VERSION,
            "segments": [vars(segment) for segment in self.segments.values()],
            "readings": [vars(reading) for reading in self.readings.values()],
        }
        try:
            lake.write_json(f"manifest/{self.revision:010d}.json", stored, replace=False)
        except FileExistsError:
            raise Conflict from None
        for name in names[:-_KEPT_MANIFESTS]:
            lake.remove(f"manifest/{name}")

    def days(self) -> list[str]:
        return sorted({day for segment in self.segments.values() for day in segment.live_days()})
