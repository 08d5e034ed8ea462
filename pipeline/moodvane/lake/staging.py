"""Adding one dump's comments to the lake. Nothing of it counts until the caller commits the manifest."""

import csv
import io
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moodvane.errors import MoodvaneError
from moodvane.ingest.comments import Chunk, Reject
from moodvane.lake import merge, parquet, segments
from moodvane.lake.inbox import Dump
from moodvane.lake.key_index import KeyIndex
from moodvane.lake.manifest import Manifest, Reading
from moodvane.settings import MAX_NAME
from moodvane.storage import Folder

SEGMENT_ROWS = 60_000


class Staging:
    """Fills in `reading`, and `segments`: the lake's segments as they will be with this dump in them."""

    def __init__(self, lake: Folder, manifest: Manifest, index: KeyIndex, dump: Dump, reading: Reading) -> None:
        self._lake, self._manifest, self._index, self._dump = lake, manifest, index, dump
        self.reading = reading
        self.segments = dict(manifest.segments)
        self.stored = self.updated = 0
        self.rejects: list[Reject] = []

    def add(self, chunks: Iterable[Chunk], earlier: Reading | None) -> None:
        """`earlier` is a reading that this one replaces: of the file's first part, or with other options."""
        is_correction = earlier and earlier.digest == self.reading.digest
        misread = set(earlier.segments) if earlier and is_correction else set()
        try:
            for chunk in chunks:
                self.reading.rows += len(chunk.comments) + len(chunk.rejects)
                self.rejects += chunk.rejects
                for start in range(0, len(chunk.comments), SEGMENT_ROWS):
                    comments = merge.distinct(self._conform(chunk.comments.slice(start, SEGMENT_ROWS)))
                    parquet.write(self._lake, self.reading.keys_path(self.reading.key_files), comments.select(["key"]))
                    self.reading.key_files += 1
                    self._store(self._new_or_changed(comments, misread))
            if earlier:
                self._withdraw(earlier)
                self.reading.segments += earlier.segments
            self._write_rejects()
        except BaseException:
            for part in range(self.reading.key_files):
                self._lake.remove(self.reading.keys_path(part))
            for number in self.segments.keys() - self._manifest.segments.keys():
                self._lake.remove(segments.path(self.segments[number]))
            raise

    def _conform(self, comments: pa.Table) -> pa.Table:
        if pc.max(pc.utf8_length(comments["source"])).as_py() > MAX_NAME:
            raise MoodvaneError(f"{self._dump.location}: its source has over {MAX_NAME} characters. Shorten --source.")
        file_time = pa.scalar(int(self._dump.changed_at * 1e6), pa.timestamp("us", "UTC"))
        topic = pc.replace_substring_regex(comments["topic"], r"[\x00-\x1f]", " ")  # PostgreSQL cannot store NUL
        topic = pc.utf8_trim_whitespace(pc.utf8_slice_codeunits(topic, 0, MAX_NAME))
        derived = {
            "day": segments.day_of(comments["posted_at"], self._manifest.timezone),
            "topics": pc.if_else(pc.equal(topic, ""), None, topic),
            "seen_at": comments["crawled_at"].fill_null(file_time),
        }
        columns = [derived[name] if name in derived else comments[name] for name in segments.SCHEMA.names]
        return pa.table(columns, schema=segments.SCHEMA)

    def _new_or_changed(self, comments: pa.Table, misread: set[int]) -> pa.Table:
        """What is to be stored of these comments. The stored copies that they change are retired."""
        changes = []
        for number in self._index.candidates(comments["key"]):
            if number not in self.segments or not len(comments):
                continue
            segment = self.segments[number]
            places = pc.index_in(segments.read(self._lake, segment, ["key"])["key"], comments["key"].combine_chunks())
            rows = np.flatnonzero(places.is_valid().to_numpy() & segments.live(self._lake, segment))
            if not len(rows):
                continue
            places = places.take(rows).to_numpy()
            stored, arrived = segments.read(self._lake, segment).take(rows), comments.take(places)
            merged = arrived if number in misread else merge.merge(stored, arrived)
            changed = merge.differs(stored, merged)
            if changed.any():
                self.segments[number] = segments.retire(self._lake, segment, rows[changed])
                self.updated += int(changed.sum())
                changes.append(merged.filter(changed))
            comments = comments.take(np.delete(np.arange(len(comments)), places))
        return pa.concat_tables([comments, *changes])

    def _store(self, comments: pa.Table) -> None:
        if len(comments):
            number = len(self.segments)
            self.segments[number], comments = segments.write(self._lake, number, comments)
            self._index.add(comments["key"], number)
            self.reading.segments.append(number)
            self.stored += len(comments)

    def _withdraw(self, earlier: Reading) -> None:
        """Retire what only the earlier reading vouched for, such as a last line that was cut short."""
        others = [self.reading, *(other for other in self._manifest.readings.values() if other is not earlier)]
        for part in range(earlier.key_files):
            gone = self._keys(earlier, part)
            # A grown file has the same keys in the same part, so that one is tried first.
            places = [(other, each) for other in others for each in range(other.key_files)]
            for place in sorted(places, key=lambda place: place[0] is not self.reading or place[1] != part):
                if len(gone):
                    gone = gone.filter(pc.invert(pc.is_in(gone, self._keys(*place).combine_chunks())))
            self._retire(gone)

    def _retire(self, gone: pa.ChunkedArray) -> None:
        for number in self._index.candidates(gone) if len(gone) else ():
            if segment := self.segments.get(number):
                found = pc.is_in(segments.read(self._lake, segment, ["key"])["key"], gone.combine_chunks())
                self.segments[number] = segments.retire(self._lake, segment, np.flatnonzero(found.to_numpy()))

    def _keys(self, reading: Reading, part: int) -> pa.ChunkedArray:
        return parquet.read(self._lake, reading.keys_path(part))["key"]

    def _write_rejects(self) -> None:
        self.reading.rejected = len(self.rejects)
        if self.rejects:
            rows = [(self._dump.location, reject.line, reject.cause) for reject in self.rejects]
            csv.writer(text := io.StringIO()).writerows([("file", "line", "cause"), *rows])
            self._lake.write(self.reading.rejects_path, text.getvalue().encode("utf-8-sig", "replace"))
