"""The ingest stage: bring files and folders into the lake, each file whole or not at all."""

import secrets
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from moodvane.errors import MoodvaneError
from moodvane.home import Home
from moodvane.ingest.options import ReadOptions
from moodvane.ingest.profiles import known_zone
from moodvane.lake import inbox
from moodvane.lake.manifest import Conflict, Manifest, Reading
from moodvane.progress import Progress, silent

if TYPE_CHECKING:
    from moodvane.lake.key_index import KeyIndex

_COMMIT_EVERY_SECONDS = 5  # a manifest for each of many small files would cost more than the files
_REJECTS_SHOWN = 20


@dataclass
class Intake:
    """What an ingest did. rows = stored + duplicate + rejected, and `updated` of the stored replace an older copy."""

    timezone: str
    files: int = 0
    unchanged_files: int = 0
    rows: int = 0
    stored: int = 0
    updated: int = 0
    duplicate: int = 0
    rejected: int = 0
    rejects: list[dict[str, Any]] = field(default_factory=list)  # the first few
    reject_lists: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)  # one message for each file
    segments: list[int] = field(default_factory=list)


def ingest(
    home: Home,
    locations: Sequence[str] = (),
    options: ReadOptions | None = None,
    timezone: str | None = None,
    progress: Progress = silent,
) -> Intake:
    with home.lock("ingest"):
        while True:
            try:
                return _Ingest(home, options or ReadOptions(), timezone, progress).run(locations or [home.inbox])
            except Conflict:
                continue


def reporting_zone(home: Home, manifest: Manifest, asked: str | None) -> str:
    """The one zone that days are counted in. Asking for a second one is refused."""
    try:
        asked = asked and known_zone(asked)
    except ValueError as error:
        raise MoodvaneError(f"--timezone: {error}.") from None
    configured = home.settings.timezone
    if manifest.segments and configured not in (None, manifest.timezone):
        raise MoodvaneError(
            f"{home.settings_file}: the timezone is {configured}, but the lake's days are in {manifest.timezone}. "
            "Change it back, or ingest the dumps into a new home."
        )
    fixed = manifest.timezone if manifest.segments else configured
    if asked and fixed and asked != fixed:
        raise MoodvaneError(
            f"{home.path}: its days are in the time zone {fixed}, not {asked}. If this file's clock is in {asked}, "
            f"pass --source-timezone {asked}; to count days in {asked}, use a new --home."
        )
    return asked or fixed or manifest.timezone


class _Ingest:
    def __init__(self, home: Home, options: ReadOptions, timezone: str | None, progress: Progress) -> None:
        self._home, self._progress = home, progress
        self._options = {name: value for name, value in vars(options).items() if value is not None}
        self._manifest = Manifest.load(home.lake)
        zone = reporting_zone(home, self._manifest, timezone)
        self._uncommitted = zone != self._manifest.timezone or not self._manifest.revision
        self._manifest.timezone = zone
        self._committed_at = time.monotonic()
        self._intake = Intake(zone)

    def run(self, locations: Sequence[str]) -> Intake:
        for dump in self._dumps(locations):
            self._intake.files += 1
            try:
                self._take(dump)
            except MoodvaneError as error:
                self._intake.failed.append(str(error))
            except (FileNotFoundError, PermissionError) as error:
                self._intake.failed.append(f"{dump.location}: {error}. Check that it is there and readable.")
            if time.monotonic() - self._committed_at > _COMMIT_EVERY_SECONDS:
                self._commit()
        self._commit()
        return self._intake

    def _dumps(self, locations: Sequence[str]) -> Iterator[inbox.Dump]:
        own = (self._home.lake.location, self._home.models.location, str(self._home.path / "cache"))
        for location in locations:
            try:
                dumps = list(inbox.find(location, own))
            except FileNotFoundError:
                dumps = []
                if location != self._home.inbox or "://" not in location:  # object storage has no empty folders
                    self._intake.failed.append(f"{location}: no such file or folder. Check the path.")
            else:
                if not dumps and location != self._home.inbox:
                    self._intake.failed.append(
                        f"{location}: holds no dump. Name the file itself if its ending is unusual."
                    )
            yield from dumps

    def _take(self, dump: inbox.Dump) -> None:
        name, *stat = self._manifest.files.get(dump.location, ("",))
        known = self._manifest.readings.get(name)
        if known and stat == [dump.size, dump.changed_at] and self._options in ({}, known.options):
            self._count_unchanged(known)
            return
        digests = dump.digests(dump.size, known.size if known else 0)
        digest = digests[dump.size]
        earlier = self._copy_of(digest)
        if known and digests[known.size] == known.digest and (known.digest == digest or not earlier):
            earlier = known  # the same file, perhaps grown
        if earlier and earlier.digest == digest and self._options in ({}, earlier.options):
            self._count_unchanged(reading := earlier)
        else:
            # A file keeps the options that it was last given, so that a nightly run can read what was added to it.
            # Not its crawl time, though: the new rows are from a later one.
            options = self._options or {
                name: value for name, value in (known.options if known else {}).items() if name != "crawled_at"
            }
            reading = self._read(dump, Reading(secrets.token_hex(8), dump.size, digest, options), earlier)
        self._manifest.files[dump.location] = reading.name, dump.size, dump.changed_at
        self._uncommitted = True

    def _copy_of(self, digest: str) -> Reading | None:
        for reading in self._manifest.readings.values():
            if reading.digest == digest and self._options.get("source") in (None, reading.options.get("source")):
                return reading
        return None

    def _count_unchanged(self, reading: Reading) -> None:
        self._intake.unchanged_files += 1
        self._count(reading, stored=0)

    def _count(self, reading: Reading, stored: int) -> None:
        self._intake.rows += reading.rows
        self._intake.stored += stored
        self._intake.rejected += reading.rejected
        self._intake.duplicate += reading.rows - reading.rejected - stored
        if reading.rejected:
            self._intake.reject_lists.append(f"{self._home.lake.location}/{reading.rejects_path}")

    def _read(self, dump: inbox.Dump, reading: Reading, earlier: Reading | None) -> Reading:
        from moodvane.ingest.comments import read_comments
        from moodvane.lake.staging import Staging

        def chunks() -> Iterator[Any]:
            options = replace(ReadOptions(**reading.options), home_timezone=self._manifest.timezone)
            for chunk in read_comments(dump.location, options, self._home.settings.profiles):
                self._intake.notes += chunk.notes
                yield chunk
                self._progress("Reading", self._intake.rows + reading.rows, None)

        staging = Staging(self._home.lake, self._manifest, self._index, dump, reading)
        staging.add(chunks(), earlier)
        self._intake.segments += sorted(staging.segments.keys() - self._manifest.segments.keys())
        self._intake.updated += staging.updated
        for reject in staging.rejects[: _REJECTS_SHOWN - len(self._intake.rejects)]:
            self._intake.rejects.append({"file": dump.location, "line": reject.line, "cause": reject.cause})
        self._count(reading, staging.stored)
        self._manifest.segments = staging.segments
        self._manifest.readings[reading.name] = reading
        if earlier:
            del self._manifest.readings[earlier.name]
            for location, (name, size, changed_at) in self._manifest.files.items():
                if name == earlier.name:  # its copies are covered by the new reading too
                    self._manifest.files[location] = reading.name, size, changed_at
        return reading

    @cached_property
    def _index(self) -> "KeyIndex":
        from moodvane.lake.key_index import KeyIndex

        return KeyIndex(self._home.lake, self._manifest.segments.values())

    def _commit(self) -> None:
        if self._uncommitted:
            self._manifest.save(self._home.lake)
        self._uncommitted, self._committed_at = False, time.monotonic()
